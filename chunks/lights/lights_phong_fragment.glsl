BlinnPhongMaterial material = BlinnPhongMaterial( diffuseColor.rgb, specular, shininess, specularStrength );
