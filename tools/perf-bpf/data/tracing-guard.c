// SPDX-License-Identifier: GPL-2.0-only
#include "data/tracing-guard.h"

#include <event-parse.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/log.h"

#define PARSE_CPU_SECONDS 2
#define UNBOUNDED U32_MAX

struct payload {
	const struct tep_event *event;
	const void *raw;
	u32 size;
};

static void parse_and_exit(const char *system, const char *text)
{
	struct rlimit cpu = { PARSE_CPU_SECONDS, PARSE_CPU_SECONDS }, no_core = {};
	struct tep_handle *tep = tep_alloc();

	close(STDERR_FILENO);
	signal(SIGSEGV, SIG_DFL);
	signal(SIGFPE, SIG_DFL);
	setrlimit(RLIMIT_CPU, &cpu);
	setrlimit(RLIMIT_CORE, &no_core);
	if (tep) {
		tep_parse_event(tep, text, strlen(text), system);
		tep_free(tep);
	}
	_exit(0);
}

int tracing_guard__try_format(const char *system, const char *text)
{
	pid_t child = fork();
	int status;

	if (child < 0)
		return last_error();
	if (!child)
		parse_and_exit(system, text);

	/* Whoever started us may have had SIGCHLD ignored, and then there is no status to get. */
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return errno == ECHILD ? 0 : last_error();
	return status ? -EBADMSG : 0;
}

struct trace_field trace_field__of(const struct tep_format_field *field)
{
	return (struct trace_field){
		.offset = field->offset,
		.size = field->size,
		.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
		.is_array = field->flags & TEP_FIELD_IS_ARRAY,
		.is_string = field->flags & TEP_FIELD_IS_STRING,
		.is_dynamic = field->flags & TEP_FIELD_IS_DYNAMIC,
		.is_relative = field->flags & TEP_FIELD_IS_RELATIVE,
		.swap = tep_is_file_bigendian(field->event->tep) != HOST_IS_BIG_ENDIAN,
	};
}

static bool fields_fit(const struct tep_format_field *each, const struct payload *payload)
{
	for (; each; each = each->next) {
		struct trace_field field = trace_field__of(each);
		u32 len;

		if (each->elementsize > TRACE_MAX_PAYLOAD || each->arraylen > TRACE_MAX_PAYLOAD ||
		    !trace_field__bytes(&field, payload->raw, payload->size, &len))
			return false;
	}
	return true;
}

static u64 constant(const struct tep_print_arg *arg)
{
	return arg && arg->type == TEP_PRINT_ATOM ? strtoull(arg->atom.atom, NULL, 0) : 0;
}

static u64 field_value(const char *name, const struct payload *payload)
{
	struct tep_format_field *found = tep_find_any_field((struct tep_event *)payload->event,
							    name);
	struct trace_field field;

	if (!found)
		return 0;
	field = trace_field__of(found);
	return trace_field__number(&field, payload->raw, payload->size);
}

/* The most that a length or an index can come to. */
static u32 upper_bound(const struct tep_print_arg *arg, const struct payload *payload)
{
	const char *op;

	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_ATOM:
		return min(constant(arg), UNBOUNDED);
	case TEP_PRINT_FIELD:
		return min(field_value(arg->field.name, payload), UNBOUNDED);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return TRACE_MAX_PAYLOAD;
	case TEP_PRINT_TYPE:
		return upper_bound(arg->typecast.item, payload);
	case TEP_PRINT_OP:
		break;
	default:
		return UNBOUNDED;
	}

	op = arg->op.op;
	if (streq(op, "/") || streq(op, ">>"))
		return upper_bound(arg->op.left, payload);
	if (streq(op, "?") || streq(op, "&"))
		return upper_bound(arg->op.right, payload);
	if (streq(op, ":")) {
		u32 left = upper_bound(arg->op.left, payload);
		u32 right = upper_bound(arg->op.right, payload);

		return max(left, right);
	}
	return UNBOUNDED;
}

static bool is_safe(const struct tep_print_arg *arg, const struct payload *payload);

static bool is_safe_length(const struct tep_print_arg *arg, const struct payload *payload)
{
	return is_safe(arg, payload) && upper_bound(arg, payload) <= TRACE_MAX_PAYLOAD;
}

static bool is_safe_divisor(const struct tep_print_arg *arg, const struct payload *payload)
{
	if (arg && arg->type == TEP_PRINT_FIELD)
		return field_value(arg->field.name, payload);
	if (arg && arg->type == TEP_PRINT_OP && streq(arg->op.op, "<<"))
		return constant(arg->op.left) == 1 && arg->op.right &&
		       upper_bound(arg->op.right, payload) < 64;
	return constant(arg);
}

static bool is_safe_op(const struct tep_print_arg_op *op, const struct payload *payload)
{
	if (!op->op || !op->left || !op->right || !is_safe(op->left, payload) ||
	    !is_safe(op->right, payload))
		return false;

	switch (op->op[0]) {
	case '/':
	case '%':
		return is_safe_divisor(op->right, payload);
	case '[':
		return upper_bound(op->right, payload) <= TRACE_MAX_PAYLOAD;
	case '?':
		return op->right->type == TEP_PRINT_OP;
	default:
		return true;
	}
}

static bool are_safe(const struct tep_print_arg *args, const struct payload *payload)
{
	while (args && is_safe(args, payload))
		args = args->next;
	return !args;
}

static bool is_safe(const struct tep_print_arg *arg, const struct payload *payload)
{
	if (!arg)
		return false;

	switch (arg->type) {
	case TEP_PRINT_OP:
		return is_safe_op(&arg->op, payload);
	case TEP_PRINT_TYPE:
		return is_safe(arg->typecast.item, payload);
	case TEP_PRINT_FLAGS:
		return is_safe(arg->flags.field, payload);
	case TEP_PRINT_SYMBOL:
		return is_safe(arg->symbol.field, payload);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return arg->hex.field && is_safe_length(arg->hex.size, payload);
	case TEP_PRINT_INT_ARRAY:
		return arg->int_array.field && is_safe_length(arg->int_array.count, payload) &&
		       is_safe(arg->int_array.el_size, payload);
	case TEP_PRINT_FUNC:
		return are_safe(arg->func.args, payload);
	default:
		return true;
	}
}

bool tracing_guard__can_print(const struct tep_event *event, const void *raw, u32 size)
{
	struct payload payload = { event, raw, size };

	return size <= TRACE_MAX_PAYLOAD && fields_fit(event->format.common_fields, &payload) &&
	       fields_fit(event->format.fields, &payload) &&
	       (event->flags & TEP_EVENT_FL_FAILED || are_safe(event->print_fmt.args, &payload));
}
