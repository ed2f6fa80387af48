#include <stdlib.h>
#ifdef TUNING
#define TUNE(name, value) ({ static float v_; static int s_; if (!s_) { const char *e_ = getenv(#name); v_ = e_ ? (float)atof(e_) : (float)(value); s_ = 1; } v_; })
#else
#define TUNE(name, value) ((float)(value))
#endif
