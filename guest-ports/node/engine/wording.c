// V8's wording of the commonest errors. People search for those words, and packages and their tests match them.

#include <string.h>

#include "engine.h"

// V8's format may leave out the last arguments of QuickJS's.
static const char *const wordings[][2] = {
    {"cannot read property '%s' of undefined", "Cannot read properties of undefined (reading '%s')"},
    {"cannot read property '%s' of null", "Cannot read properties of null (reading '%s')"},
    {"cannot set property '%s' of undefined", "Cannot set properties of undefined (setting '%s')"},
    {"cannot set property '%s' of null", "Cannot set properties of null (setting '%s')"},
    {"%s is not initialized", "Cannot access '%s' before initialization"},
    {"'%s' is read-only", "Cannot assign to read only property '%s' of object '#<Object>'"},
    {"object is not extensible", "Cannot add property, object is not extensible"},
    {"could not delete property", "Cannot delete property of #<Object>"},
    {"property is not configurable", "Cannot redefine property"},
    {"redeclaration of '%s'", "Identifier '%s' has already been declared"},
    {"private class field '%s' does not exist",
     "Cannot read private member %s from an object whose class did not declare it"},
    {"class constructors must be invoked with 'new'", "Class constructor cannot be invoked without 'new'"},
    {"parent class must be constructor", "Class extends value is not a constructor or null"},
    {"invalid 'instanceof' right operand", "Right-hand side of 'instanceof' is not callable"},
    {"invalid 'in' operand", "Cannot use 'in' operator to search for a key in a primitive"},
    {"cannot convert to object", "Cannot convert undefined or null to object"},
    {"cannot convert symbol to string", "Cannot convert a Symbol value to a string"},
    {"cannot convert symbol to number", "Cannot convert a Symbol value to a number"},
    {"cannot convert BigInt to number", "Cannot convert a BigInt value to a number"},
    {"bigint argument with unary +", "Cannot convert a BigInt value to a number"},
    {"toPrimitive", "Cannot convert object to primitive value"},
    {"circular reference", "Converting circular structure to JSON"},
    {"BigInt are forbidden in JSON.stringify", "Do not know how to serialize a BigInt"},
    {"BigInt division by zero", "Division by zero"},
    {"Date value is NaN", "Invalid time value"},
    {"empty array", "Reduce of empty array with no initial value"},
    {"invalid array length", "Invalid array length"},
    {"invalid array buffer length", "Array buffer allocation failed"},
    {"invalid string length", "Invalid string length"},
    {"string too long", "Invalid string length"},
    {"invalid repeat count", "Invalid count value"},
    {"circular prototype chain", "Cyclic __proto__ value"},
    {"promise self resolution", "Chaining cycle detected for promise #<Promise>"},
    {"revoked proxy", "Cannot perform the operation on a proxy that has been revoked"},
    {"expecting hex digit", "URI malformed"},
    {"expecting %%", "URI malformed"},
    {"expecting surrogate pair", "URI malformed"},
    {"malformed UTF-8", "URI malformed"},
    {"invalid character", "URI malformed"},
    {"unexpected token in expression: '%.*s'", "Unexpected token '%.*s'"},
    {"unexpected end of string", "Invalid or unexpected token"},
    {"unexpected end of comment", "Invalid or unexpected token"},
    {"unexpected end of regexp", "Invalid regular expression: missing /"},
    {"invalid redefinition of lexical identifier", "Identifier has already been declared"},
    {"return not in a function", "Illegal return statement"},
    {"missing initializer for const variable", "Missing initializer in const declaration"},
    {"import.meta only valid in module code", "Cannot use 'import.meta' outside a module"},
};

const char *reword(const char *format) {
    for (size_t i = 0; i < COUNT(wordings); i++) {
        if (!strcmp(format, wordings[i][0])) return wordings[i][1];
    }
    return format;
}
