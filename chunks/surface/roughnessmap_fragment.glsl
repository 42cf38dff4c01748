// There is no roughness map. A patch varies the roughness by changing this.
float roughnessFactor = roughness;
