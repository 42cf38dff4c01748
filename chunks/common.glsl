#define PI 3.14159265358979
#define PI2 ( 2.0 * PI )
#define PI_HALF ( 0.5 * PI )
#define RECIPROCAL_PI ( 1.0 / PI )
#define RECIPROCAL_PI2 ( 0.5 / PI )
#define EPSILON 0.000001

// Counts that a patch for three.js may test, and that are always zero here.
#define NUM_CLIPPING_PLANES 0
#define NUM_RECT_AREA_LIGHTS 0
#define NUM_DIR_LIGHT_SHADOWS 0
#define NUM_POINT_LIGHT_SHADOWS 0
#define NUM_SPOT_LIGHT_SHADOWS 0

#define saturate( x ) clamp( x, 0.0, 1.0 )

float pow2( float x ) { return x * x; }
float pow3( float x ) { return x * pow2( x ); }
float pow4( float x ) { return pow2( pow2( x ) ); }
float max3( vec3 v ) { return max( v.r, max( v.g, v.b ) ); }
float average( vec3 v ) { return ( v.r + v.g + v.b ) / 3.0; }

// A number from 0 to 1 that looks random.
float rand( vec2 seed ) {
	return fract( 43758.5453 * sin( mod( 12.9898 * seed.x + 78.233 * seed.y, PI ) ) );
}

vec3 transformDirection( vec3 direction, mat4 transform ) {
	return normalize( mat3( transform ) * direction );
}

// Undoes a rotation, such as that of the view.
vec3 inverseTransformDirection( vec3 direction, mat4 transform ) {
	return normalize( direction * mat3( transform ) );
}

// What one light brings to a point, and the way from the point to the light.
struct IncidentLight { vec3 color, direction; bool visible; };

// What a point sends to the eye, summed over the lights.
struct ReflectedLight { vec3 directDiffuse, directSpecular, indirectDiffuse, indirectSpecular; };

vec3 BRDF_Lambert( vec3 albedo ) {
	return albedo / PI;
}

// Schlick's Fresnel term, with the fifth power as a spherical Gaussian (Lagarde 2012).
vec3 F_Schlick( vec3 headOn, float grazing, float cosine ) {
	return mix( headOn, vec3( grazing ), exp2( - cosine * ( 6.98316 + 5.55473 * cosine ) ) );
}
