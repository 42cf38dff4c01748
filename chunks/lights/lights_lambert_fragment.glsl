LambertMaterial material = LambertMaterial( diffuseColor.rgb );
