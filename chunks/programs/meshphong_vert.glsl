#define PHONG
#include <lit_vert>
