#version 300 es
layout( location = 1 ) in vec3 position;
in mat4 model;
in ivec2 cell;
layout( std140 ) uniform Camera { mat4 view; layout( row_major ) mat2x3 skew; float gains[3]; bvec2 flags; } camera;
uniform sampler2D height;
struct Shade { vec2 uv; mat2 frame; };
out Shade shade;
flat out ivec2 vCell;
centroid out float weights[2];
invariant gl_Position;
void main() {
	vCell = cell + gl_InstanceID;
	shade = Shade( position.xy, mat2( camera.skew ) );
	weights[gl_VertexID & 1] = camera.flags.x ? camera.gains[cell.x] : texture( height, position.xy ).x;
	gl_PointSize = 4.0;
	gl_Position = camera.view * model * vec4( position, 1.0 );
}
//--
#version 300 es
precision highp float;
precision highp sampler2DShadow;
struct Shade { vec2 uv; mat2 frame; };
struct Layer { sampler2D map; float share; };
uniform Layer layers[2];
uniform sampler2DShadow shadow;
uniform samplerCube sky;
in Shade shade;
flat in ivec2 vCell;
centroid in float weights[2];
layout( location = 0 ) out vec4 color;
layout( location = 1 ) out uvec2 id;
vec4 look( Layer layer, vec2 uv ) { return textureOffset( layer.map, uv, ivec2( 1, 2 ) ) * layer.share; }
vec4 fetch( sampler2D map ) { return texelFetch( map, vCell % textureSize( map, 0 ), 0 ); }
void main() {
	if ( ! gl_FrontFacing ) discard;
	color = look( layers[1], shade.frame * shade.uv ) + fetch( layers[0].map ) * weights[1];
	color += textureGrad( sky, color.xyz, dFdx( color.xyz ), vec3( gl_PointCoord, 0.0 ) );
	color.a = textureProj( shadow, gl_FragCoord );
	id = uvec2( packHalf2x16( color.xy ), floatBitsToUint( color.z ) );
	gl_FragDepth = fwidth( color.w );
}
