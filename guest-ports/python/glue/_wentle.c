// The built-in module `_wentle`, which has what lib/ needs of the kernel, and the code behind wasm.h.

#include <Python.h>
#include <pthread.h>
#include <wentle/kernel.h>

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

static int add_constants(PyObject *module) {
#define ADD(name) PyModule_AddIntConstant(module, #name, WENTLE_##name)
    return ADD(DUP2) || ADD(CLOSE) || ADD(CLOSE_RANGE) || ADD(SET_GROUP) || ADD(NEW_SESSION) || ADD(UMASK) ||
                   ADD(SIGNAL) || ADD(SIGNAL_DEFAULT)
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
