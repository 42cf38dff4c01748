import { UniformsLib, UniformsUtils } from 'three';
import { editStage } from './edit.js';
import { replaceEarlier } from './hooks.js';
import { MARK } from './marks.js';
import { STAGES } from './program.js';

/** @import { Graft, Own } from './types' */

// Gives a ShaderMaterial the project's sources with their edits, and all that they were checked with.
/** @type {(graft: Graft, material: any) => void} */
export function setOwnSources(graft, material) {
  const own = /** @type {Own} */ (graft.own);
  replaceEarlier(graft, material);
  Object.assign(material, own.properties);
  for (const name of own.extensions ?? []) material.extensions[name] = true;
  for (const group of ['lights', 'fog']) {
    const stock = material[group] ? UniformsUtils.clone(UniformsLib[group]) : {};
    for (const name in stock) material.uniforms[name] ??= stock[name];
  }

  // A release with no `glslVersion` writes no `#version`, and its defines would come in front of one.
  const keepsVersion = own.isEs3 && !('glslVersion' in material);
  if (own.isEs3 && !keepsVersion) material.glslVersion = '300 es';
  const defines = Object.entries(graft.defines ?? {}).filter(([, value]) => value !== false);
  const header = keepsVersion ? ['#version 300 es', ...defines.map((define) => `#define ${define.join(' ')}`), ''] : [];
  if (keepsVersion) for (const [name] of defines) material.defines[name] = false;

  for (const stage of STAGES) {
    const changes = graft.programs[material.type][stage];
    const declarations = (changes?.declarations ?? []).join('\n');
    const text = editStage(own[stage], changes, graft.chunks).replace(MARK, '');
    const hasPlace = text.includes('//declarations');
    material[stage] = header.join('\n') + (hasPlace ? text.replace('//declarations', () => declarations) : `${declarations}\n${text}`);
  }
}
