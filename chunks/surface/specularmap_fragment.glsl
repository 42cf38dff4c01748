// There is no specular map. A patch dulls the highlight by changing this.
float specularStrength = 1.0;
