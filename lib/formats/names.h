/* What the name of a file says. No locale changes any of it. */
#ifndef FPI_FORMATS_NAMES_H
#define FPI_FORMATS_NAMES_H

#include <stdbool.h>

/* Equal but for the case of ASCII letters. `known` is in lower case. */
bool fpi_name_is(const char *name, const char *known);

/* Each of the `extensions` is in lower case, and followed by a space. */
bool fpi_name_has_extension(const char *name, const char *extensions);

const char *fpi_base_name(const char *path);

/* As people count: "2" comes before "10", and letter case only breaks ties. */
bool fpi_name_precedes(const char *a, const char *b);

/* Hidden, or left behind by a file manager, an archiver or an editor. */
bool fpi_name_is_litter(const char *name);

/* A README, a licence, a report or the like. */
bool fpi_name_is_document(const char *name);

bool fpi_name_is_text(const char *name); /* by an extension of the text formats */

/* Whether its extension is one that templates go by. */
bool fpi_name_is_template(const char *name);

#endif
