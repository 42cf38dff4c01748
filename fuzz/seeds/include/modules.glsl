float mine( float x ) { return x; }
#pragma glslify: first = require(./a, given = mine)
#pragma glslify: Pair = require('kit')
void finish( inout Pixel p ) { Pair pair = Pair( 1.0, 2.0 ); p.color.r = first( pair.one ); }
//--
#pragma glslify: inner = require(./lib/b.glsl)
const float SHARE = 0.5;
float it( float x ) { return SHARE * given( inner( x ) ); }
#pragma glslify: export(it)
//--
#include "kit/c.glsl"
#define SHARE 0.25
float it( float x ) { return SHARE * c( x ); }
#pragma glslify: export(it)
//--
float c( float x ) { return x; }
//--
struct Two { float one, other; };
#pragma glslify: export(Two)
