// There is no metalness map. A patch varies the metalness by changing this.
float metalnessFactor = metalness;
