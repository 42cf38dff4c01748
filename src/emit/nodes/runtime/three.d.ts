// The release is the user's choice, so nothing is known of its exports before it runs.
declare module 'three/webgpu';
