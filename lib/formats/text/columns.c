#include "formats/text/columns.h"

#include "core/error.h"
#include "formats/text/words.h"

#include <inttypes.h>
#include <string.h>

/* Lists of these end with one that has no names. */
typedef struct word {
    const char *names;
    uint64_t value;
} word;

#define FINGER(side, s, name, n) " " side name " " side name "finger " s name " " s n " "
#define HAND(side, s, first)                                                                       \
    {FINGER(side, s, "thumb", "t"), (first)}, {FINGER(side, s, "index", "i"), (first) + 1},        \
        {FINGER(side, s, "middle", "m"), (first) + 2},                                             \
        {FINGER(side, s, "ring", "r"), (first) + 3}, {                                             \
        FINGER(side, s, "little", "l") side "pinky ", (first) + 4                                  \
    }

static const word FINGERS[] = {HAND("right", "r", 1), HAND("left", "l", 6), {" unknown ", 0}, {0}};

static const word IMPRESSIONS[] = {
    {" plain flat liveplain ", FPI_IMPRESSION_LIVE_PLAIN},
    {" rolled roll liverolled ", FPI_IMPRESSION_LIVE_ROLLED},
    {" inkedplain ", FPI_IMPRESSION_INKED_PLAIN},
    {" inkedrolled ", FPI_IMPRESSION_INKED_ROLLED},
    {" latent ", FPI_IMPRESSION_LATENT},
    {" swipe ", 8},
    {" unknown ", FPI_IMPRESSION_UNKNOWN},
    {0},
};

static const word TYPES[] = {
    {" ending ridgeending end termination rig e ", FPI_MINUTIA_ENDING},
    {" bifurcation ridgebifurcation bif b ", FPI_MINUTIA_BIFURCATION},
    {" unknown other either x ", FPI_MINUTIA_UNKNOWN},
    {0},
};

static const char FINGER_HINT[] = "; give a position, such as 1 or \"right thumb\"";
static const char IMPRESSION_HINT[] = "; give a type's code, or plain, rolled or latent";
static const char NAME_HINT[] = "; give numbers here, and keep names in a column called label";

static const struct {
    const char *name, *headings;
    uint32_t attribute;
    uint64_t most; /* 0 is no limit */
    const word *words;
    const char *hint;
} COLUMNS[FPI_COLUMNS] = {
    [FPI_COLUMN_X] = {.name = "x", " x xpx xpixels xpos posx xcoord xcoordinate "},
    [FPI_COLUMN_Y] = {.name = "y", " y ypx ypixels ypos posy ycoord ycoordinate "},
    [FPI_COLUMN_ANGLE] = {.name = "angle",
                          " angle angledeg angledegrees theta thetadeg t direction dir "
                          "orientation "},
    [FPI_COLUMN_QUALITY] = {.name = "quality", " quality q reliability "},
    [FPI_COLUMN_TYPE] = {.name = "type",
                         " type minutiatype ",
                         0,
                         FPI_MINUTIA_BIFURCATION,
                         TYPES,
                         "; give ending, bifurcation or unknown"},
    [FPI_COLUMN_PRINT] = {.name = "print",
                          " print printnumber fingerprint fingerprintid template "
                          "templateid sample sampleid imageid "},
    [FPI_COLUMN_FILE] = {.name = "file", " file filename path filepath image imagename "},
    [FPI_COLUMN_VIEW] = {.name = "view", " view viewnumber "},
    [FPI_COLUMN_ID] = {.name = "id", " id printid ", FPI_ATTRIBUTE_ID, .hint = NAME_HINT},
    [FPI_COLUMN_SUBJECT] = {.name = "subject",
                            " subject subjectid person personid ",
                            FPI_ATTRIBUTE_SUBJECT,
                            (uint64_t)FPI_SUBJECT_SAME - 1,
                            .hint = NAME_HINT},
    [FPI_COLUMN_FINGER] = {.name = "finger",
                           " finger fingerid fingernumber ",
                           FPI_ATTRIBUTE_FINGER,
                           UINT8_MAX,
                           FINGERS,
                           FINGER_HINT},
    [FPI_COLUMN_IMPRESSION] = {.name = "impression",
                               " impression ",
                               FPI_ATTRIBUTE_IMPRESSION,
                               UINT8_MAX,
                               IMPRESSIONS,
                               IMPRESSION_HINT},
    [FPI_COLUMN_FINGER_POSITION] = {.name = "finger position",
                                    " fingerposition fgp ",
                                    FPI_ATTRIBUTE_FINGER,
                                    UINT8_MAX,
                                    FINGERS,
                                    FINGER_HINT},
    [FPI_COLUMN_IMPRESSION_TYPE] = {.name = "impression type",
                                    " impressiontype ",
                                    FPI_ATTRIBUTE_IMPRESSION,
                                    UINT8_MAX,
                                    IMPRESSIONS,
                                    IMPRESSION_HINT},
    [FPI_COLUMN_LABEL] = {.name = "label", " label "},
    [FPI_COLUMN_TAGS] = {.name = "tags",
                         " tags tag ",
                         FPI_ATTRIBUTE_TAGS,
                         .hint = "; give its bits as a decimal or 0x number"},
    [FPI_COLUMN_CONVENTION] = {.name = "convention", " convention "},
    [FPI_COLUMN_RESOLUTION] = {.name = "resolution", " resolution dpi ppi "},
    [FPI_COLUMN_POSSIBLE_FINGERS] = {.name = "possible_fingers",
                                     " possiblefingers ",
                                     FPI_ATTRIBUTE_POSSIBLE_FINGERS},
    [FPI_COLUMN_TILT] = {.name = "tilt", " tilt ", FPI_ATTRIBUTE_TILT},
    [FPI_COLUMN_TILT_UNCERTAINTY] = {.name = "tilt_uncertainty",
                                     " tiltuncertainty ",
                                     FPI_ATTRIBUTE_TILT_UNCERTAINTY},
    [FPI_COLUMN_MIRRORING] = {.name = "mirroring", " mirroring ", FPI_ATTRIBUTE_MIRRORING},
    [FPI_COLUMN_WIDTH] = {.name = "width", " width ", FPI_ATTRIBUTE_WIDTH, UINT32_MAX},
    [FPI_COLUMN_HEIGHT] = {.name = "height", " height ", FPI_ATTRIBUTE_HEIGHT, UINT32_MAX},
    [FPI_COLUMN_REGION] = {.name = "region", " region "},
    [FPI_COLUMN_CORES] = {.name = "cores", " cores "},
    [FPI_COLUMN_DELTAS] = {.name = "deltas", " deltas "},
    [FPI_COLUMN_RIDGE_COUNTS] = {.name = "ridge_counts", " ridgecounts "},
    [FPI_COLUMN_QUERY] = {.name = "query", " query queryid querynumber probe probeid "},
    [FPI_COLUMN_MATE] = {.name = "id", " id mate mateid galleryid "},
};

fpi_column fpi_column_headed(const char *heading, uint32_t among) {
    fpi_name_key key = fpi_name_key_of(heading);
    fpi_column column = fpi_is_letter(key.text[1]) ? 0 : FPI_COLUMNS;
    while (column < FPI_COLUMNS &&
           !(among >> column & 1 && strstr(COLUMNS[column].headings, key.text)))
        column++;
    return column;
}

const char *fpi_column_name(fpi_column column) {
    return COLUMNS[column].name;
}

uint32_t fpi_column_attribute(fpi_column column) {
    return COLUMNS[column].attribute;
}

static bool may_have_thousands(const char *cell) {
    size_t lead = strspn(cell, "0123456789");
    size_t mark = strspn(cell + lead, ".,' \xc2\xa0\xe2\x80\xaf");
    return lead && lead <= 3 && mark && strspn(cell + lead + mark, "0123456789") == 3;
}

static fpi_status refuse(fpi_column column, const char *cell, const char *cause, const char *hint,
                         fpi_error *error) {
    if (!*cell)
        return fpi_fail(error, FPI_ERROR_FORMAT, "the %s is missing", COLUMNS[column].name);
    if (may_have_thousands(cell) && !strpbrk(cell, "eE"))
        hint = "; save it without a thousands separator";
    return fpi_fail(error, FPI_ERROR_FORMAT, "the %s \"%s\" %s%s", COLUMNS[column].name,
                    fpi_excerpt_of(cell).text, cause, hint ? hint : "");
}

static bool is_word(fpi_column column, const char *cell, uint64_t *value) {
    bool same = strcmp(cell, FPI_SAME_SUBJECT) == 0;
    if (column == FPI_COLUMN_SUBJECT && (same || strcmp(cell, FPI_NEW_SUBJECT) == 0)) {
        *value = (uint64_t)(same ? FPI_SUBJECT_SAME : FPI_SUBJECT_NEW);
        return true;
    }
    fpi_name_key key = fpi_name_key_of(cell);
    for (const word *known = COLUMNS[column].words; known && known->names; known++)
        if (strstr(known->names, key.text)) {
            *value = known->value;
            return true;
        }
    return false;
}

fpi_status fpi_column_whole(fpi_column column, const char *cell, uint64_t *value,
                            fpi_error *error) {
    const char *cause = fpi_parse_whole(cell, value);
    double real;
    if (cause && !is_word(column, cell, value))
        return refuse(column, cell, cause,
                      fpi_parse_real(cell, &real) ? NULL : COLUMNS[column].hint, error);
    if (!cause && COLUMNS[column].most && *value > COLUMNS[column].most)
        return fpi_fail(error, FPI_ERROR_FORMAT, "the %s %" PRIu64 " is above %" PRIu64,
                        COLUMNS[column].name, *value, COLUMNS[column].most);
    return FPI_OK;
}

fpi_status fpi_column_real(fpi_column column, const char *cell, double *value, fpi_error *error) {
    return fpi_parse_real(cell, value) ? FPI_OK
                                       : refuse(column, cell, "is not a number", NULL, error);
}
