// As much of React, Vue and Svelte as it takes to run a component once, with its effects.

import * as REAL from 'three';
import { isStandIn, standIn } from './stand-ins.js';

/** @typedef {import('./trial.js').Trial} Trial */

/** @type {any} */
const THREE = REAL;

/** Packages that only work in a running app. */
const NEEDS_AN_APP =
  /^(three\/(webgpu|tsl)|react-dom|next|leva|@threlte\/core|@tresjs\/core|three-custom-shader-material)(\/|$)/;

const same = (/** @type {unknown} */ value) => value;
const call = (/** @type {() => unknown} */ make) => make();
const ignore = () => {};

/**
 * The exports that take the place of a package's, if it is one of these.
 *
 * @param {string} specifier
 * @param {Trial} trial
 * @returns {Record<string, unknown> | undefined}
 */
export function frameworkFor(specifier, trial) {
  if (/^(p?react(\/(jsx-(dev-)?runtime|hooks|compat))?)$/.test(specifier)) return react(trial);
  if (specifier === 'vue') return vue(trial);
  if (specifier === 'svelte') return { onMount: trial.addEffect, untrack: call };
  if (/^(@react-three\/fiber|react-three-fiber)$/.test(specifier)) return fiber(trial);
  if (/^(glslify|babel-plugin-glsl\/macro)$/.test(specifier)) return { default: glslify };
  if (NEEDS_AN_APP.test(specifier)) return {};
}

/**
 * As a tag it gives the text. A patch follows a `#pragma glslify` by itself.
 *
 * @param {any} parts
 * @param {unknown[]} values
 */
function glslify(parts, ...values) {
  if (Array.isArray(parts)) return String.raw({ raw: parts }, ...values);
  if (String(parts).includes(';')) return parts;
  return standIn(`glslify('${parts}')`, { kind: 'import', why: 'only a bundler reads' });
}

/**
 * What the compilers of Vue and Svelte define, what Nuxt imports by itself, and what a pasted component leaves out.
 *
 * @param {Trial} trial
 */
export function frameworkGlobals(trial) {
  const { useMemo, useCallback, useRef, useState, useEffect, useLayoutEffect, ...rest } = react(trial);
  const props = () => trial.argument('');
  return {
    ...vue(trial),
    ...{ useMemo, useCallback, useRef, useState, useEffect, useLayoutEffect },
    React: standIn('React', undefined, { useMemo, useCallback, useRef, useState, useEffect, useLayoutEffect, ...rest }),
    defineProps: (/** @type {any} */ declared) => withDefaults(props(), declaredDefaults(declared)),
    withDefaults,
    $props: props,
    $state: Object.assign((/** @type {unknown} */ value) => value, { raw: same, snapshot: same }),
    $derived: Object.assign((/** @type {unknown} */ value) => value, { by: call }),
    $effect: Object.assign((/** @type {Function} */ effect) => trial.addEffect(effect), { pre: trial.addEffect }),
    $bindable: same,
  };
}

/** @param {Trial} trial */
function react(trial) {
  /** @type {(type: any, props: any, ...children: unknown[]) => unknown} */
  const createElement = (type, props, ...children) =>
    element(trial, typeof type === 'string' ? type : '', type, props ?? {}, children);
  /** @type {(type: any, props: any) => unknown} */
  const jsx = (type, props) => createElement(type, props);
  return {
    ...{ createElement, jsx, jsxs: jsx, jsxDEV: jsx },
    ...{ forwardRef: same, memo: same, useCallback: same, useMemo: call },
    ...{ useEffect: trial.addEffect, useLayoutEffect: trial.addEffect },
    useState: (/** @type {any} */ value) => [
      typeof value === 'function' && !isStandIn(value) ? value() : value,
      ignore,
    ],
    useRef: (/** @type {unknown} */ current) => ({ current }),
  };
}

/** @param {Trial} trial */
function fiber(trial) {
  return {
    extend: (/** @type {any} */ classes) =>
      typeof classes === 'function' ? classes : void Object.assign(trial.tags, classes),
    useFrame: ignore,
  };
}

/** @param {Trial} trial */
function vue(trial) {
  const ref = (/** @type {unknown} */ value) => ({ value });
  return {
    ...{ ref, shallowRef: ref, reactive: same, shallowReactive: same, markRaw: same, toRaw: same },
    ...{ defineComponent: same, onMounted: trial.addEffect, watchEffect: trial.addEffect },
    computed: (/** @type {any} */ get) => Object.defineProperty({}, 'value', { get: get.get ?? get }),
  };
}

/** @param {any} options */
export function isVueComponent(options) {
  return options?.constructor === Object && ['data', 'methods', 'mounted'].some((key) => key in options);
}

/**
 * @param {any} options
 * @param {Trial} trial
 */
export function vueInstance({ props, methods, data, computed }, trial) {
  const instance = withDefaults(standIn('this'), declaredDefaults(props));
  for (const [name, method] of Object.entries(methods ?? {})) instance[name] = method.bind(instance);
  Object.assign(instance, trial.tolerate('data', () => data?.call(instance, instance)));
  for (const [name, get] of Object.entries(computed ?? {})) {
    instance[name] = trial.tolerate(name, () => (get.get ?? get).call(instance));
  }
  return instance;
}

/** @param {any} declared The argument of `defineProps`. */
function declaredDefaults(declared) {
  const entries = Object.entries(declared ?? {}).map(([name, prop]) => [name, prop?.default]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * @param {any} props
 * @param {Record<string, any>} defaults
 */
function withDefaults(props, defaults) {
  for (const [name, value] of Object.entries(defaults)) props[name] = typeof value === 'function' ? value() : value;
  return props;
}

/**
 * Makes what React Three Fiber would make of an element, as far as materials and their meshes go.
 *
 * @param {Trial} trial
 * @param {string} tag As it is written.
 * @param {any} type
 * @param {any} props
 * @param {any[]} children
 */
export function element(trial, tag, type, props, children) {
  const all = [...children, props.children].flat(4);
  if (trial.isComponent(type)) {
    return trial.tolerate('', () => type({ ...props, children: all }, props.ref)) ?? { props };
  }
  // `<animated.meshBasicMaterial>` is that material too.
  const name = tag.replace(/^(?:\w+\.)*(.)/, (_, first) => first.toUpperCase());
  const Type = trial.tags[name] ?? THREE[name === 'Instances' ? 'InstancedMesh' : name];
  let object = tag === 'primitive' ? props.object : undefined;
  if (Type?.prototype instanceof THREE.Material) {
    object = trial.tolerate('', () => new Type(...(Array.isArray(props.args) ? props.args : [])));
  } else if (Type === THREE.Mesh || Type?.prototype instanceof THREE.Mesh) {
    const material =
      all.find((child) => child?.object instanceof THREE.Material)?.object ?? props.material ?? props.args?.[1];
    object = Type === THREE.InstancedMesh ? new Type(new THREE.BufferGeometry(), undefined, 1) : new THREE.Mesh();
    object.material = material ?? standIn('material');
  }
  if (object instanceof THREE.Material) {
    for (const [key, value] of Object.entries(props)) {
      if (key in object && value !== undefined) trial.tolerate('', () => setProperty(object, key, value));
      else if (key === 'defines') Object.assign(object, { defines: value });
      else if (key.startsWith('defines-')) Object.assign(object, { defines: { ...object.defines, [key.slice('defines-'.length)]: value } });
    }
  }
  if (props.ref && typeof props.ref === 'object') props.ref.current = object ?? standIn(`<${tag}>`);
  return { props, object };
}

/**
 * @param {any} object
 * @param {string} key
 * @param {unknown} value
 */
function setProperty(object, key, value) {
  const current = object[key];
  if (current?.set && !isStandIn(current) && !isStandIn(value) && (Array.isArray(value) || typeof value !== 'object')) {
    current.set(...[value].flat());
  } else {
    object[key] = value;
  }
}
