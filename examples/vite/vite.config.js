// The textures are the fixtures', which lie outside this folder.
export default { server: { fs: { allow: ['.', '../../fixtures'] } } };
