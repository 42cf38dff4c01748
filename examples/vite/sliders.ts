import { Color } from 'three';

type Control = { type: string; value: unknown; min?: number; max?: number; step?: number };

/** Adds an input for each colour, and for each number that has a range. */
export function addSliders<Name extends string>(controls: Record<Name, Control>, uniforms: Record<Name, { value: unknown }>) {
  for (const name in controls) {
    const { type, value, min, max, step = 'any' } = controls[name];
    const isColor = type === 'color';
    if (!isColor && max === undefined) continue;

    const input = document.createElement('input');
    Object.assign(input, isColor ? { type, value } : { type: 'range', min, max, step, value });
    input.oninput = () => (uniforms[name].value = isColor ? new Color(input.value) : input.valueAsNumber);
    const label = document.createElement('label');
    label.append(name, input);
    document.querySelector('form')?.append(label);
  }
}
