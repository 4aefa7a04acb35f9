// Where musl's `sem_wait` and the rest turn for a semaphore from `sem_open`.

#pragma once

#include <semaphore.h>

// In the word that otherwise says whether a semaphore is private.
enum { IS_NAMED = -1 };

int __named_sem_value(sem_t *);
int __named_sem_post(sem_t *);
int __named_sem_trywait(sem_t *);
int __named_sem_wait(sem_t *, const struct timespec *deadline);
