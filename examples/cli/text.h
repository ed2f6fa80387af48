/* Labels and file names, written so that they stay text wherever they go. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include "output.h"

#include <stdio.h>

/* A table is bound for a terminal. In JSON the quotes are written too. */
void put_text(FILE *stream, output_format format, const char *text);

#endif
