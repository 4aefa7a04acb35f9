// The table of the extension modules that are linked in. link.py writes it.

struct extension {
    const char *name;
    void *(*initialize)(void);
};

// It ends with a null name.
extern const struct extension linked_extensions[];
