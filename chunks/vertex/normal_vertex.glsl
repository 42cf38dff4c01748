#ifndef FLAT_SHADED
	vNormal = normalize( transformedNormal );
#endif
