#version 300 es
#extension GL_ANGLE_multi_draw : enable
#pragma STDGL debug(on)
#define EMPTY
#define TWO 2
#define TWICE( x ) ( ( x ) * TWO )
#define APPLY( f, x ) f( x ) /* a comment
that goes on */
#define SELF SELF + \
	TWICE
#define NONE() EMPTY
#if defined( TWO ) && TWICE( 3 ) % 4 == 2 || 1 / 0
int a = APPLY( TWICE, APPLY( TWICE, __LINE__ ) ) NONE();
#elif ! defined EMPTY && ( -TWO << 1 ) >= ~0x7
#error never
#else
	#ifndef TWO
	what's this?
	#endif
#endif
#line 40 TWO
#undef TWO
#ifdef GL_ES
int b = SELF( __VERSION__ ); // 注释
#endif
