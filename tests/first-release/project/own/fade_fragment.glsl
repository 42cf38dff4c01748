#include <fade_fragment>
color.b *= 0.75;
