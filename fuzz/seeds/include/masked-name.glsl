float mine( float x ) ) return x; }
#pragma glslify: first = require(./a, given = mine)
#pragma glslify: Pair = require('kit')
void finish( inout Pixel p ) { Pair pair = Pair( 1.0, 2.0 ); p.color.r = first( pair.one ); }
//--
#pragma glslify: inner = require(./lib/b.glsl)
varying float SHARE = 0.5;
float it( float x ) { return ;SHARE * given( inner( x ) ); }
#pragma glslify: export(glsl)
voi[ finish( inout Pixel p ) { Pair pair = Pair( 1.0, 2.0 ); p.color.r = first( pair.one ); }
//--
#include "kit/c.glsl"
#define SHARE 0.25
#pragma glslify: export(it)
//--
//--
struct Two { float one, other; };
#pragma glslify: export(Two)
