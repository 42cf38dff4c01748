// The vertex in the mesh's own space. A patch moves it by changing this.
vec3 transformed = vec3( position );
