/* Starting programs that cannot outlast this process. gm_temporary_folder() belongs here too. */
#ifndef GM_SRC_HOST_KEEPER_H
#define GM_SRC_HOST_KEEPER_H

#include <sys/types.h>

typedef struct gm_child {
    const char *const *words, *const *environment; /* each ends with NULL */
    int input;                                     /* a descriptor, or -1 for none */
    const char *output;                            /* the file for standard output and error */
    pid_t group;                                   /* the process group to join; 0 for a new one */
} gm_child;

/* Returns 0 or an errno value. */
int gm_spawn(const gm_child *child, pid_t *started);
/* As waitpid() gives it. A host program that ignores SIGCHLD leaves none, and then it is 0. */
int gm_wait_for(pid_t child);

/* With all that is in it. Links are not followed. */
void gm_remove_tree(const char *path);
/* The group for the programs that work in a folder from gm_temporary_folder(). */
pid_t gm_group_of_folder(const char *folder);

#endif
