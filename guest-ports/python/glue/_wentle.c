// The built-in module `_wentle`, which has what lib/ needs of the kernel; the code behind wasm.h; `fork`; and
// extended attributes.

#include <Python.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/xattr.h>
#include <wentle/kernel.h>

#include "pycore_frame.h"
#include "pycore_import.h"
#include "pycore_pystate.h"

_Thread_local uintptr_t wasm_stack_floor = UINTPTR_MAX;

int wasm_stack_is_low(void) {
    if (wasm_stack_floor == UINTPTR_MAX) {
        pthread_attr_t attributes;
        void *bottom;
        size_t size;
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstack(&attributes, &bottom, &size);
        // The rest is for code that does not check, such as the parser's and the C libraries'.
        wasm_stack_floor = (uintptr_t)bottom + size / 4;
    }
    return WASM_STACK_MAY_BE_LOW();
}

// The strings of a tuple of `bytes`, for PyMem_Free. They last as long as the tuple.
static char **strings_of(PyObject *tuple) {
    char **strings = PyMem_Calloc(PyTuple_GET_SIZE(tuple) + 1, sizeof *strings);
    if (!strings) return (char **)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++) {
        if (PyBytes_AsStringAndSize(PyTuple_GET_ITEM(tuple, i), &strings[i], NULL)) {
            PyMem_Free(strings);
            return NULL;
        }
    }
    return strings;
}

static PyObject *spawn(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path, *directory, *given;
    Py_ssize_t given_len;
    PyObject *arg_tuple, *env_tuple;
    if (!PyArg_ParseTuple(arguments, "yO!Oyy#", &path, &PyTuple_Type, &arg_tuple, &env_tuple, &directory, &given,
                          &given_len)) {
        return NULL;
    }
    if (env_tuple != Py_None && !PyTuple_Check(env_tuple)) return PyErr_Format(PyExc_TypeError, "env must be a tuple");

    size_t count = given_len / sizeof(struct wentle_action);
    struct wentle_action *actions = PyMem_Malloc(given_len + sizeof *actions);
    if (!actions) return PyErr_NoMemory();
    memcpy(actions, given, given_len);
    if (*directory) actions[count++] = (struct wentle_action){WENTLE_CHDIR, (uintptr_t)directory, strlen(directory)};

    char **args = strings_of(arg_tuple), **env = args && env_tuple != Py_None ? strings_of(env_tuple) : NULL;
    PyObject *pid = NULL;
    if (!PyErr_Occurred()) {
        long result = wentle_spawn(path, args, env ? env : environ, actions, count);
        errno = -result;
        pid = result < 0 ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromLong(result);
    }
    PyMem_Free(args);
    PyMem_Free(env);
    PyMem_Free(actions);
    return pid;
}

// A forked child has its parent's memory, but none of the C calls that were in progress. Python's frames are in that
// memory, and one Python function calls another without a call in C, so the child can carry on with them. Where C code
// stood between two frames an exception still passes, but a result cannot: it becomes `CannotReturn`. The first such
// place is `posix.fork` itself, and that is how `os.fork` knows that it is in the child.

void PyOS_AfterFork_Child(void);

// How many values the frame's present exception handler expects on its stack. Those above belonged to the lost call.
static int handler_depth(_PyInterpreterFrame *frame) {
    PyObject *table = _PyFrame_GetCode(frame)->co_exceptiontable;
    unsigned char *next = (unsigned char *)PyBytes_AS_STRING(table), *end = next + PyBytes_GET_SIZE(table);
    // The interpreter looks up the unit before the call.
    int place = _PyInterpreterFrame_LASTI(frame) - 1;
    while (next < end) {
        struct { int start, len, target, depth_and_flag; } entry;
        next = parse_varint(parse_varint(next, &entry.start), &entry.len);
        next = parse_varint(parse_varint(next, &entry.target), &entry.depth_and_flag);
        if (entry.start <= place && place < entry.start + entry.len) return entry.depth_and_flag >> 1;
    }
    return 0;
}

// Whether it is the top level of the main script, which `python3 -m` and debuggers run through `exec`.
static bool is_main_script(_PyInterpreterFrame *frame) {
    if (_PyFrame_IsIncomplete(frame) || frame->f_locals != frame->f_globals) return false;
    PyObject *name = PyDict_GetItemString(frame->f_globals, "__name__");
    PyObject *file = PyDict_GetItemString(frame->f_globals, "__file__");
    return name && PyUnicode_Check(name) && PyUnicode_EqualToUTF8(name, "__main__") && file && PyUnicode_Check(file) &&
           !PyUnicode_Compare(file, _PyFrame_GetCode(frame)->co_filename);
}

static void raise_cannot_return(void) {
    PyObject *type = _PyImport_GetModuleAttrString("_wentle", "CannotReturn");
    if (!type) return;
    PyErr_SetString(type, "in this sandbox a forked child cannot return into C code that was running when it was "
                          "forked; have it call sys.exit or os._exit first");
    Py_DECREF(type);
}

// Runs the thread's frames from the innermost out. Returns the last one's result, or null with an exception set.
static PyObject *finish_frames(PyThreadState *thread) {
    PyObject *result = Py_None;
    bool is_from_c = true, is_from_main = false, has_yielded = false;
    for (_PyInterpreterFrame *frame; (frame = thread->current_frame);) {
        thread->current_frame = frame->previous;
        if (frame->owner == FRAME_OWNED_BY_CSTACK) {
            is_from_c = true;
            continue;
        }
        if (is_from_c) {
            frame->stacktop = _PyFrame_GetCode(frame)->co_nlocalsplus + handler_depth(frame);
            if (result) is_from_main ? PyErr_SetNone(PyExc_SystemExit) : raise_cannot_return();
            result = NULL;
        } else if (result) {
            _PyFrame_StackPush(frame, result);
            frame->instr_ptr += has_yielded ? 1 + INLINE_CACHE_ENTRIES_SEND : frame->return_offset;
        }
        PyGenObject *generator = frame->owner == FRAME_OWNED_BY_GENERATOR ? _PyFrame_GetGenerator(frame) : NULL;
        is_from_c = false;
        is_from_main = is_main_script(frame);
        // The frame is about to be counted a second time.
        thread->py_recursion_remaining++;
        result = _PyEval_EvalFrameDefault(thread, frame, !result);
        has_yielded = generator && FRAME_STATE_SUSPENDED(generator->gi_frame_state);
    }
    return result;
}

// Ends a thread other than the first, which does not shut the interpreter down or run `atexit`.
static _Noreturn void end_thread(void) {
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_SystemExit)) PyErr_WriteUnraisable(NULL);
    PyErr_Clear();
    PyEval_SaveThread();
    pthread_exit(NULL);
}

static int run_child(void *Py_UNUSED(nothing)) {
    bool was_main_thread = _Py_IsMainThread();
    PyOS_AfterFork_Child();
    bool has_returned = finish_frames(PyThreadState_Get());
    if (!was_main_thread) end_thread();
    if (has_returned) Py_Exit(0);
    bool is_interrupted = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
    // This exits for a `SystemExit`.
    PyErr_Print();
    if (!is_interrupted) Py_Exit(1);
    Py_Finalize();
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
    return 128 + SIGINT;
}

pid_t fork(void) {
    return wentle_fork(run_child, NULL);
}

// Extended attributes, for which the C library has only stubs.

int WENTLE_CALL(sys_list_xattrs)(int at, const char *path, size_t len, int flags, char *buffer, size_t capacity);
int WENTLE_CALL(sys_get_xattr)(int at, const char *path, size_t len, int flags, const char *name, size_t name_len,
                               void *buffer, size_t capacity);
int WENTLE_CALL(sys_set_xattr)(int at, const char *path, size_t len, int flags, const char *name, size_t name_len,
                               const void *value, size_t value_len, int how);
int WENTLE_CALL(sys_remove_xattr)(int at, const char *path, size_t len, int flags, const char *name, size_t name_len);

// A capacity of zero only asks for the length.
static long xattr_result(int returned, size_t capacity) {
    long result = wentle_result(returned);
    if (result > 0 && capacity && (size_t)result > capacity) result = -ERANGE;
    if (result >= 0) return result;
    errno = result == -ENOMSG ? ENODATA : -result;
    return -1;
}

// Defines the four functions for one way to name a `file`. The rest is what the kernel takes for it.
#define XATTR_FUNCTIONS(prefix, Type, ...)                                                                       \
    ssize_t prefix##listxattr(Type file, char *names, size_t capacity) {                                         \
        return xattr_result(sys_list_xattrs(__VA_ARGS__, names, capacity), capacity);                            \
    }                                                                                                            \
    ssize_t prefix##getxattr(Type file, const char *name, void *value, size_t capacity) {                        \
        return xattr_result(sys_get_xattr(__VA_ARGS__, name, strlen(name), value, capacity), capacity);          \
    }                                                                                                            \
    int prefix##setxattr(Type file, const char *name, const void *value, size_t len, int how) {                  \
        return xattr_result(sys_set_xattr(__VA_ARGS__, name, strlen(name), value, len, how), 0);                 \
    }                                                                                                            \
    int prefix##removexattr(Type file, const char *name) {                                                       \
        return xattr_result(sys_remove_xattr(__VA_ARGS__, name, strlen(name)), 0);                               \
    }

XATTR_FUNCTIONS(, const char *, WENTLE_AT_FDCWD, file, strlen(file), 0)
XATTR_FUNCTIONS(l, const char *, WENTLE_AT_FDCWD, file, strlen(file), AT_SYMLINK_NOFOLLOW)
XATTR_FUNCTIONS(f, int, file < 0 ? -1 : file, "", 0, AT_EMPTY_PATH)

static int add_constants(PyObject *module) {
    if (PyModule_Add(module, "CannotReturn", PyErr_NewException("_wentle.CannotReturn", PyExc_RuntimeError, NULL))) return -1;
#define ADD(name) PyModule_AddIntConstant(module, #name, WENTLE_##name)
    return ADD(DUP2) || ADD(CLOSE) || ADD(CLOSE_RANGE) || ADD(SET_GROUP) || ADD(NEW_SESSION) || ADD(UMASK) ||
                   ADD(SIGNAL) || ADD(SIGNAL_DEFAULT) || ADD(CREDENTIALS)
               ? -1
               : 0;
}

static PyMethodDef functions[] = {
    {"spawn", spawn, METH_VARARGS, "spawn(path, args, env, directory, actions): start a program, and return its pid."},
    {0},
};

static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, add_constants},
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
    {0},
};

PyMODINIT_FUNC PyInit__wentle(void) {
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_wentle", .m_methods = functions, .m_slots = slots};
    return PyModuleDef_Init(&module);
}
