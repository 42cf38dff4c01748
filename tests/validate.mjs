// Prints, for each [schema, document] of the input, what a JSON Schema validator finds wrong.

import { readFileSync } from 'node:fs';
import Ajv from 'ajv';

const ajv = new Ajv({ strictKeywords: true });
const cases = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const faults = cases.map(([schema, document]) => (ajv.validate(schema, document) ? null : ajv.errorsText()));
console.log(JSON.stringify(faults));
