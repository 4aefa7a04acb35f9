// Takes the place of CPython's call of `dlopen`.
//
// An extension's code is in the interpreter already, and its `.so` file holds only its name. So a package is found,
// shadowed and removed as it would be on Linux.

#include "Python.h"
#include "pycore_importdl.h"

#include "loader.h"

const char *_PyImport_DynLoadFiletab[] = {".cpython-313-wasm32-linux-musl.so", NULL};

dl_funcptr _PyImport_FindSharedFuncptr(const char *, const char *, const char *path, FILE *) {
    FILE *file = fopen(path, "re");
    if (!file) {
        PyErr_SetFromErrnoWithFilename(PyExc_ImportError, path);
        return NULL;
    }
    char name[256] = "";
    fread(name, 1, sizeof name - 1, file);
    fclose(file);
    for (const struct extension *it = linked_extensions; it->name; it++) {
        if (!strcmp(it->name, name)) return (dl_funcptr)it->initialize;
    }
    PyErr_Format(PyExc_ImportError, "%s is not linked into this Python, which cannot load native code", path);
    return NULL;
}
