uniform float level = 0.2;

void finish( inout Pixel p ) {
	p.color.rgb *= level;
}
