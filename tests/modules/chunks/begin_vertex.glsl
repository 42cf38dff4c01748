#include <begin_vertex>
transformed *= 1.0;
