/* leak: memory that the user's own code allocated and that is still live at exit. */
#ifndef PTRGUARD_RULES_LEAK_H
#define PTRGUARD_RULES_LEAK_H

void leak_finish(void);

#endif
