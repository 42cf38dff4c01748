#define STANDARD
#include <lit_vert>
