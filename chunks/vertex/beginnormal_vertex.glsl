// The normal in the mesh's own space. A patch turns it by changing this.
vec3 objectNormal = vec3( normal );
