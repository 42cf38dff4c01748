// The textures of a variant's maps. None is ever uploaded, so they have sizes and no pixels.

import * as THREE from 'three';

const IMAGE = { width: 256, height: 256 };

/** The textures of one renderer, which keeps what it has made of an environment map. */
export class Textures {
  /** @type {Map<string, any>} */
  made = new Map();
  environment = new THREE.Texture({ width: 1024, height: 512 }, THREE.EquirectangularReflectionMapping);

  /** @param {any} renderer */
  constructor(renderer) {
    this.renderer = renderer;
  }

  /**
   * @param {string} map The property that will hold it.
   * @param {Record<string, any>} [settings] Those of the map's keys, by what follows its name in theirs.
   */
  get(map, settings = {}) {
    const { Channel: channel, Encoding: encoding, Video: isVideo, Packed: isPacked, Refraction: refracts } = settings;
    const layout = map === 'envMap' ? (settings.Type ?? 'cube') : '';
    const id = `${channel} ${encoding} ${isVideo} ${isPacked} ${layout} ${refracts}`;
    if (this.made.has(id)) return this.made.get(id);

    const texture = layout ? this.createEnvMap(layout, refracts) : new THREE.Texture(IMAGE);
    if (channel) texture.channel = channel;
    if (encoding !== undefined) texture.encoding = encoding;
    if (isPacked) texture.format = THREE.RGFormat;
    if (isVideo) {
      // Only a video in sRGB is decoded by the shader.
      const srgb = 'colorSpace' in texture ? { colorSpace: THREE.SRGBColorSpace } : { encoding: THREE.sRGBEncoding };
      Object.assign(texture, { isVideoTexture: true }, srgb);
    }
    this.made.set(id, texture);
    return texture;
  }

  /**
   * @param {string} layout
   * @param {boolean} refracts
   */
  createEnvMap(layout, refracts) {
    const way = refracts ? 'Refraction' : 'Reflection';
    if (layout === 'spherical') return new THREE.Texture(IMAGE, THREE.SphericalReflectionMapping);
    if (layout === 'equirectangular') return new THREE.Texture(IMAGE, THREE[`Equirectangular${way}Mapping`]);
    const cube = new THREE.CubeTexture(Array(6).fill(IMAGE), THREE[`Cube${way}Mapping`]);
    if (layout === 'cube') return cube;

    const generator = THREE.PMREMGenerator && new THREE.PMREMGenerator(this.renderer);
    const prefiltered = generator ? generator.fromCubemap(cube).texture : new THREE.Texture(IMAGE);
    // A prefiltered map was once a flat texture, with mappings of its own. Some releases cannot refract one.
    const mapping = THREE[`${prefiltered.isCubeTexture ? 'Cube' : 'CubeUV'}${way}Mapping`];
    return Object.assign(prefiltered, { mapping: mapping ?? prefiltered.mapping });
  }
}
