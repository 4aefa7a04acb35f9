#include <pthread.h>
#include <semaphore.h>

#include "check.h"

enum { THREADS = 8, STEPS = 200000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long total;
static _Thread_local long own = 5;

static void *count(void *) {
    for (int i = 0; i < STEPS; i++, own++) {
        pthread_mutex_lock(&mutex);
        long *volatile copy = malloc(sizeof *copy);
        *copy = total;
        total = *copy + 1;
        pthread_mutex_unlock(&mutex);
        free(copy);
    }
    pthread_exit((void *)own);
}

CHECK(threads_share_the_heap_and_have_their_own_variables) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) EXPECT(!pthread_create(&threads[i], NULL, count, NULL));
    for (int i = 0; i < THREADS; i++) {
        void *result;
        EXPECT(!pthread_join(threads[i], &result) && (long)result == 5 + STEPS);
    }
    EXPECT(total == THREADS * STEPS && own == 5);
}

static void *post(void *semaphore) {
    EXPECT(!sem_post(semaphore));
    return NULL;
}

// Together their stacks would exceed the sandbox's memory.
CHECK(detached_threads_give_their_stacks_back) {
    static sem_t done;
    EXPECT(!sem_init(&done, 0, 0));
    for (int i = 0; i < 2000; i++) {
        pthread_t thread;
        EXPECT(!pthread_create(&thread, NULL, post, &done) && !pthread_detach(thread) && !sem_wait(&done));
    }
}

static void *post_and_wait(void *semaphore) {
    post(semaphore);
    pause();
    return NULL;
}

CHECK(a_waiting_thread_can_be_cancelled) {
    sem_t started;
    pthread_t thread;
    void *result;
    EXPECT(!sem_init(&started, 0, 0) && !pthread_create(&thread, NULL, post_and_wait, &started) && !sem_wait(&started));
    EXPECT(!pthread_cancel(thread) && !pthread_join(thread, &result) && result == PTHREAD_CANCELED);
}
