#ifdef USE_EMISSIVEMAP
	totalEmissiveRadiance *= texture2D( emissiveMap, vEmissiveMapUv ).rgb;
#endif
