// Each map has its own coordinates. A patch that wants the plain ones defines USE_UV.
#ifdef USE_UV
	varying vec2 vUv;
#endif
#ifdef USE_MAP
	varying vec2 vMapUv;
	uniform mat3 mapTransform;
#endif
#ifdef USE_NORMALMAP
	varying vec2 vNormalMapUv;
	uniform mat3 normalMapTransform;
#endif
#ifdef USE_EMISSIVEMAP
	varying vec2 vEmissiveMapUv;
	uniform mat3 emissiveMapTransform;
#endif
