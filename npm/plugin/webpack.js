import { plugin } from './index.js';

const { webpack } = plugin;
// The second name is what `require` gives, for a configuration in CommonJS.
export { webpack as default, webpack as 'module.exports' };
