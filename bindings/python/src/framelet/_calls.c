// The calls that parse. They nest a result's flat arrays into the dataclasses of _document.py.
// This is C because a parse leaves the processor's caches cold, which the interpreter pays for
// dearly.

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000
#include <Python.h>
#include <framelet.h>

static PyObject *Argument, *Document, *Element, *Error, *Frame, *FrameAlternative, *Proposition,
    *Reading, *Sentence, *Word;

typedef struct {
    const framelet_result *result;
    // The current record's text, and the current sentence's first word.
    PyObject *text;
    uint32_t base;
} reader;

// Each function below gives a new reference, or NULL with an exception set. The format "N" takes
// either, so a failure needs no code but in `list`.
typedef PyObject *item_reader(reader *, uint32_t index);

static PyObject *list(reader *r, item_reader *read, uint32_t first, uint32_t count) {
    PyObject *items = PyErr_Occurred() ? NULL : PyList_New(count);
    for (uint32_t at = 0; items && at < count; at++) {
        PyObject *item = read(r, first + at);
        if (!item || PyList_SetItem(items, at, item)) Py_CLEAR(items);
    }
    return items;
}

#define ITEM(array) (framelet_result_##array(r->result, NULL) + index)
#define LIST(read, child) list(r, read, it->first_##child, it->child##_count)
#define NEW PyObject_CallFunction

// One of the model's own labels, of which all results share a copy.
static PyObject *label(const char *name) { return PyUnicode_InternFromString(name); }

static PyObject *text(reader *r, uint32_t start, uint32_t end) {
    return PyUnicode_Substring(r->text, start, end);
}

static PyObject *word_index(reader *r, uint32_t index) {
    return PyLong_FromUnsignedLong(*ITEM(word_indices) - r->base);
}

static PyObject *word(reader *r, uint32_t index) {
    const framelet_word *it = ITEM(words);
    PyObject *head = it->head == FRAMELET_NONE ? Py_NewRef(Py_None)
                                               : PyLong_FromUnsignedLong(it->head - r->base);
    return NEW(Word, "NIIs#NNN", text(r, it->start, it->end), it->start, it->end, it->lemma,
               (Py_ssize_t)it->lemma_bytes, label(it->upos), head, label(it->deprel));
}

// The fields with which both an argument and an element end.
#define SPAN_FORMAT "(II)IINf"
#define SPAN                                                                                       \
    it->first_word - r->base, it->first_word - r->base + it->word_count, it->start, it->end,       \
        text(r, it->start, it->end), it->score

static PyObject *argument(reader *r, uint32_t index) {
    const framelet_argument *it = ITEM(arguments);
    return NEW(Argument, "NNI" SPAN_FORMAT, label(it->role), label(it->description),
               it->head - r->base, SPAN);
}

// The fields with which both a reading and a proposition begin.
#define READING_FORMAT "s#NNfN"
#define READING                                                                                    \
    it->roleset, (Py_ssize_t)it->roleset_bytes, label(it->description),                            \
        PyBool_FromLong(it->flags &FRAMELET_ROLESET_IN_LEXICON), it->score,                        \
        LIST(argument, argument)

static PyObject *reading(reader *r, uint32_t index) {
    const framelet_reading *it = ITEM(readings);
    return NEW(Reading, READING_FORMAT, READING);
}

static PyObject *proposition(reader *r, uint32_t index) {
    const framelet_proposition *it = ITEM(propositions);
    return NEW(Proposition, READING_FORMAT "INN", READING, it->predicate - r->base,
               LIST(word_index, predicate_word), LIST(reading, alternative));
}

static PyObject *element(reader *r, uint32_t index) {
    static const char *const grades[] = {
        [FRAMELET_CORENESS_CORE] = "core",
        [FRAMELET_CORENESS_CORE_UNEXPRESSED] = "core-unexpressed",
        [FRAMELET_CORENESS_PERIPHERAL] = "peripheral",
        [FRAMELET_CORENESS_EXTRA_THEMATIC] = "extra-thematic",
    };
    const framelet_element *it = ITEM(elements);
    return NEW(Element, "NNI" SPAN_FORMAT, label(it->name), label(grades[it->coreness]), it->group,
               SPAN);
}

static PyObject *frame_alternative(reader *r, uint32_t index) {
    const framelet_frame_alternative *it = ITEM(frame_alternatives);
    return NEW(FrameAlternative, "Nf", label(it->frame), it->score);
}

static PyObject *frame(reader *r, uint32_t index) {
    const framelet_frame *it = ITEM(frames);
    return NEW(Frame, "NzNfNN", label(it->frame), *it->lexical_unit ? it->lexical_unit : NULL,
               LIST(word_index, target_word), it->score, LIST(element, element),
               LIST(frame_alternative, alternative));
}

static PyObject *sentence(reader *r, uint32_t index) {
    const framelet_sentence *it = ITEM(sentences);
    r->base = it->first_word;
    return NEW(Sentence, "IINNNN", it->start, it->end,
               PyBool_FromLong(it->flags & FRAMELET_SENTENCE_SPLIT), LIST(word, word),
               LIST(proposition, proposition), LIST(frame, frame));
}

static PyObject *document(reader *r, uint32_t index) {
    const framelet_record *it = ITEM(records);
    if (it->status) {
        PyObject *error = NEW(Error, "ss", framelet_code_name(it->status), it->message);
        return NEW(Document, "s[]N", "", error);
    }
    r->text = PyUnicode_FromStringAndSize(it->text, it->text_bytes);
    return NEW(Document, "NN", r->text, LIST(sentence, sentence));
}

// Takes what a call of the C API gave.
static PyObject *documents(framelet_error *error, framelet_result *result) {
    if (error) {
        const char *code = framelet_code_name(framelet_error_code(error));
        PyObject *cause = PyObject_CallFunction(Error, "ss", code, framelet_error_message(error));
        framelet_error_free(error);
        if (cause) PyErr_SetObject(Error, cause);
        Py_XDECREF(cause);
        return NULL;
    }
    size_t count;
    framelet_result_records(result, &count);
    PyObject *found = list(&(reader){.result = result}, document, 0, (uint32_t)count);
    framelet_result_free(result);
    return found;
}

static PyObject *parse(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unsigned long session, token;
    const char *utf8;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "ky#k", &session, &utf8, &length, &token)) return NULL;
    framelet_result *result;
    PyThreadState *thread = PyEval_SaveThread();
    framelet_error *error =
        framelet_parse_texts((void *)session, &utf8, &(size_t){length}, 1, (void *)token, &result);
    PyEval_RestoreThread(thread);
    return documents(error, result);
}

static PyObject *parse_batch(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unsigned long session, batch, token;
    if (!PyArg_ParseTuple(arguments, "kkk", &session, &batch, &token)) return NULL;
    framelet_result *result;
    PyThreadState *thread = PyEval_SaveThread();
    framelet_error *error =
        framelet_parse_batch((void *)session, (void *)batch, (void *)token, &result);
    PyEval_RestoreThread(thread);
    return documents(error, result);
}

// _calls.pyi has their types. Handles come as addresses, and the caller keeps them alive.
static PyMethodDef methods[] = {
    {"parse", parse, METH_VARARGS, NULL},
    {"parse_batch", parse_batch, METH_VARARGS, NULL},
    {0},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "framelet._calls", .m_size = -1,
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit__calls(void) {
    PyObject *classes = PyImport_ImportModule("framelet._document");
#define FIND(name) (name = PyObject_GetAttrString(classes, #name))
    int found = classes && FIND(Argument) && FIND(Document) && FIND(Element) && FIND(Error) &&
                FIND(Frame) && FIND(FrameAlternative) && FIND(Proposition) && FIND(Reading) &&
                FIND(Sentence) && FIND(Word);
    Py_XDECREF(classes);
    return found ? PyModule_Create(&definition) : NULL;
}
