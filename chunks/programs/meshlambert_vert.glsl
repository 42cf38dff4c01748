#define LAMBERT
#include <lit_vert>
