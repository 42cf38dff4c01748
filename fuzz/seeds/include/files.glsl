#include "./a.glsl"
#ifdef NEVER
#include "missing.glsl"
#else
#include "kit/c.glsl"
#endif
void surface( inout Surface s ) { s.color.r = a( 1.0 ) + c( s.uv.x ); }
//--
#include "lib/b.glsl"
float a( float x ) { return b( x ); }
//--
#include "../a.glsl"
#include 'kit/c.glsl';
#define TWO 2.0
float b( float x ) { return TWO * c( x ); }
//--
#ifndef KIT_C
#define KIT_C
uniform float gain;
float c( float x ) { return gain * x; }
float unused( float x ) { return x; }
#endif
