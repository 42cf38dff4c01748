gl_FragColor.b = 1.0 - red;
