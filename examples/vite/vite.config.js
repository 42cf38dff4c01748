import shadergraft from 'shadergraft/vite';

export default {
  plugins: [shadergraft()],
  // The textures are the fixtures', which lie outside this folder.
  server: { fs: { allow: ['.', '../../fixtures'] } },
};
