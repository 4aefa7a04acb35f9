# The packages with compiled parts that every sandbox has. docs/python3.md says how to add one.

packages := markupsafe pydantic-core pyyaml rpds-py

packages/markupsafe.done: $(SOURCES)/markupsafe.hash | wasm/Makefile
	$(call start_package,markupsafe,src/markupsafe)
	$(call extension,markupsafe/markupsafe/_speedups,$(SOURCES)/markupsafe/src/markupsafe/_speedups.c)
	touch $@

packages/pydantic-core.done: $(SOURCES)/pydantic-core.hash | $(native_python)
	$(call start_package,pydantic-core,python/pydantic_core)
	$(call rust_extension,pydantic-core,pydantic_core/_pydantic_core)
	touch $@

libyaml := $(SOURCES)/libyaml
packages/pyyaml.done: $(SOURCES)/pyyaml.hash | wasm/Makefile
	$(call start_package,pyyaml,lib/yaml lib/_yaml)
	cp $(libyaml)/License packages/pyyaml/metadata/licenses/LIBYAML
	PYTHONPATH=$(SOURCES)/cython $(native_python) -B $(SOURCES)/cython/cython.py $(SOURCES)/pyyaml/yaml/_yaml.pyx -o _yaml.c
	$(call extension,pyyaml/yaml/_yaml,_yaml.c $(wildcard $(libyaml)/src/*.c),-w -I$(SOURCES)/pyyaml/yaml -I$(libyaml)/include \
	    -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=5 -DYAML_VERSION_STRING='"0.2.5"')
	touch $@

packages/rpds-py.done: $(SOURCES)/rpds-py.hash | $(native_python)
	$(call start_package,rpds-py)
	$(call rust_extension,rpds-py,rpds)
	touch $@
