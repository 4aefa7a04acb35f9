//! The variables and rules that are there before any makefile is read.

use std::io::{IsTerminal, stderr, stdout};

use bstr::ByteSlice;
use command::Result;

use crate::Make;
use crate::variables::{Origin, Variable};

/// Those that `-R` leaves out.
const FOR_RULES: &[(&str, &str)] = &[
    ("AR", "ar"),
    ("ARFLAGS", "rv"),
    ("AS", "as"),
    ("CC", "cc"),
    ("COMPILE.S", "$(CC) $(ASFLAGS) $(CPPFLAGS) $(TARGET_MACH) -c"),
    ("COMPILE.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"),
    ("COMPILE.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"),
    ("COMPILE.cpp", "$(COMPILE.cc)"),
    ("COMPILE.s", "$(AS) $(ASFLAGS) $(TARGET_MACH)"),
    ("CPP", "$(CC) -E"),
    ("CXX", "g++"),
    ("FC", "f77"),
    ("LD", "ld"),
    ("LEX", "lex"),
    ("LINK.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"),
    ("LINK.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"),
    ("LINK.cpp", "$(LINK.cc)"),
    ("LINK.o", "$(CC) $(LDFLAGS) $(TARGET_ARCH)"),
    ("MAKEINFO", "makeinfo"),
    ("OUTPUT_OPTION", "-o $@"),
    ("RM", "rm -f"),
    ("TEX", "tex"),
    ("YACC", "yacc"),
];

const FEATURES: &str = "target-specific order-only second-expansion else-if shortest-stem undefine oneshell \
    nocomment grouped-target extra-prereqs jobserver output-sync";

impl Make {
    pub fn define_defaults(&mut self) {
        let fixed = [
            (".FEATURES", FEATURES),
            (".RECIPEPREFIX", ""),
            (".SHELLFLAGS", "-c"),
            ("MAKECMDGOALS", ""),
            ("MAKEFILES", ""),
            ("MAKE_COMMAND", "make"),
            ("MAKE_HOST", "wasm32-unknown-wentle"),
            ("MAKE_VERSION", crate::options::VERSION),
        ];
        for (name, value) in fixed {
            self.set(name, Variable::simple(value, Origin::Default));
        }
        let for_rules = FOR_RULES.iter().filter(|_| !self.settings.has('R')).collect::<Vec<_>>();
        for &(name, value) in for_rules.into_iter().chain(&[("MAKE", "$(MAKE_COMMAND)")]) {
            self.set(name, Variable::recursive(value, Origin::Default));
        }
        for (name, is_terminal) in
            [("MAKE_TERMOUT", stdout().is_terminal()), ("MAKE_TERMERR", stderr().is_terminal())]
        {
            if is_terminal {
                self.set(name, Variable { export: Some(true), ..Variable::simple("true", Origin::Default) });
            }
        }
        for letter in "@%*<?^+".chars() {
            let directory = format!("$(patsubst %/,%,$(dir ${letter}))");
            self.set(&format!("{letter}D"), Variable::recursive(directory, Origin::Automatic));
            self.set(
                &format!("{letter}F"),
                Variable::recursive(format!("$(notdir ${letter})"), Origin::Automatic),
            );
        }

        for (name, value) in self.inherited.0.iter().filter_map(|entry| entry.split_once_str("=")) {
            let variable = Variable { export: Some(true), ..Variable::recursive(value, Origin::Environment) };
            self.variables.global.insert(name.into(), variable);
        }
        // The user's own shell has no say in how recipes run.
        self.set("SHELL", Variable::recursive("/bin/sh", Origin::File));
        self.set(
            ".INCLUDE_DIRS",
            Variable::simple(crate::text::join(self.include_directories()), Origin::Default),
        );
        self.set("CURDIR", Variable::simple(self.directory.clone(), Origin::File));
        self.set("MAKEFILE_LIST", Variable::simple("", Origin::File));
        self.set("MAKELEVEL", Variable::simple(self.level.to_string(), Origin::Environment));
    }

    pub fn define_built_in_rules(&mut self) -> Result<()> {
        if !self.settings.has('r') {
            self.read_built_in(include_str!("built_in.mk"))?;
        }
        self.set("SUFFIXES", Variable::simple(crate::text::join(&self.graph.suffixes), Origin::Default));
        Ok(())
    }

    /// Heeds a `-r` or `-R` that a makefile has added to `MAKEFLAGS`.
    pub fn drop_unwanted_defaults(&mut self) {
        for id in self.graph.ids().filter(|_| self.settings.has('r')) {
            self.graph[id].rules[0].recipe.take_if(|recipe| recipe.place.is_built_in());
        }
        for (name, _) in FOR_RULES.iter().filter(|_| self.settings.has('R')) {
            let global = &mut self.variables.global;
            if global.get(name.as_bytes()).is_some_and(|variable| variable.origin == Origin::Default) {
                global.remove(name.as_bytes());
            }
        }
    }
}
