// From here on the colour is a signal for the display, and no longer an amount of light.
gl_FragColor = linearToOutputTexel( gl_FragColor );
