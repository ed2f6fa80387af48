#include "commands.h"

const struct command COMMANDS[] = {
    {BUILD, "build", "INDEX", "[INPUT...]", run_build, "Enrols prints in a new index.",
     "With no input, the index starts empty. The file appears whole or not at all."},
    {ADD, "add", "INDEX", "INPUT...", run_add, "Enrols more prints, and says which ids they got.",
     "Ids continue after the highest ever used. All prints are committed, or none."},
    {REMOVE, "remove", "INDEX", "[ID...]", run_remove, "Removes prints, by id or by subject.",
     "No search returns them any more, but they stay in the file until `fpindex compact` erases "
     "them. If one is not enrolled, none is removed."},
    {COMPACT, "compact", "INDEX", NULL, run_compact, "Erases removed prints from the file.",
     "It rewrites the index, and needs room for a second copy. Searches go on meanwhile."},
    {BACKUP, "backup", "INDEX", "COPY", run_backup, "Copies an index that may be in use.",
     "The copy holds the latest commit, without removed prints."},
    {MERGE, "merge", "OUT", "IN...", run_merge, "Joins indexes into a new one.",
     "They must have the same centroids, as `fpindex build --like` gives them, and no id in "
     "common."},
    {TRAIN, "train", "CENTROIDS", "INPUT...", run_train,
     "Learns centroids that several indexes can share.",
     "It samples evenly from all of the input."},
    {SEARCH, "search", "INDEX", "QUERY...", run_search,
     "Lists each query's candidates, best first.",
     "A candidate's rate is the estimated chance that some stranger in this gallery scores as "
     "high. A rolled print finds enrolled latents too."},
    {COMPARE, "compare", "A", "B", run_compare, "Compares two prints, and pairs their minutiae.",
     "If A or B holds several prints, each of A meets each of B. The rate is the estimated chance "
     "that one stranger scores as high."},
    {DEDUPE, "dedupe", "INDEX", NULL, run_dedupe, "Lists prints that were enrolled twice.",
     "It saves its progress, and lists the pairs at the end. If it is stopped in any way, run the "
     "same command again to go on."},
    {EVAL, "eval", "INDEX", "QUERY...", run_eval, "Measures accuracy and search time.",
     "It gives hit rate by rank, error against penetration, and FNIR against FPIR. A query that "
     "the mates file leaves out has no mate."},
    {CALIBRATE, "calibrate", "INDEX", "[QUERY...]", run_calibrate,
     "Measures false-alarm rates on your own gallery, for --calibration.",
     "With no query, it searches for a sample of the enrolled prints."},
    {INFO, "info", "INDEX", NULL, run_info, "Describes an index.", NULL},
    {LIST, "list", "INDEX", NULL, run_list, "Lists the enrolled prints by id.", NULL},
    {EXPORT, "export", "INDEX", NULL, run_export, "Writes the enrolled prints to a file.",
     "Only its owner may read the file. Only TSV holds ids, subjects, tags and labels."},
    {VERIFY, "verify", "INDEX", NULL, run_verify, "Checks every byte of an index.", NULL},
    {WARM, "warm", "INDEX", NULL, run_warm,
     "Brings an index into memory, for quick first searches.", NULL},
    {DUMP, "dump", NULL, "INPUT...", run_dump, "Lists minutiae in pixels at 500 dpi and degrees.",
     "The origin is at the top left, and angles run counter-clockwise."},
    {CONVERT, "convert", NULL, "INPUT...", run_convert,
     "Writes templates as ISO 19794-2:2005, ANSI 378-2004 or TSV.",
     "Only its owner may read the file."},
    {0},
};
