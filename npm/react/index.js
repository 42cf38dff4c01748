'use client';

// `<Graft>`, for React Three Fiber.

import { useFrame, useThree } from '@react-three/fiber';
import { createElement, useLayoutEffect, useRef } from 'react';
import { Patcher } from './patcher.js';

/** @param {import('./patcher.js').Props} props */
export function Graft({ effect, clone = false, filter, children, ...values }) {
  const group = useRef(/** @type {any} */ (null));
  const patcher = useRef(/** @type {Patcher | undefined} */ (undefined));
  const invalidate = useThree((state) => state.invalidate);

  useLayoutEffect(() => {
    const current = (patcher.current = new Patcher(effect, group.current, clone));
    return () => {
      patcher.current = undefined;
      current.removeAll();
      invalidate();
    };
  }, [effect, clone, invalidate]);

  useLayoutEffect(() => {
    patcher.current?.setProps(values, filter);
    patcher.current?.followChildren();
    invalidate();
  });

  useLayoutEffect(() => {
    const redraw = () => invalidate();
    const page = /** @type {any} */ (globalThis);
    page.addEventListener?.('shadergraft:update', redraw);
    return () => page.removeEventListener?.('shadergraft:update', redraw);
  }, [invalidate]);

  // A child may mount, or change its material, with no render of this component.
  useFrame(() => patcher.current?.followChildren());

  return createElement('group', { ref: group }, children);
}
