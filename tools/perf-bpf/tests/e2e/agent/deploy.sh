# SPDX-License-Identifier: GPL-2.0-only
# The static build, and the files in deploy/.
. "$TESTS/serving.sh"

DEPLOY=$TESTS/../deploy

# Makes a folder "root" that has only the static build, as the Containerfile does.
make_root() {
	[ -f "$(cc -print-file-name=libgnutls.a)" ] || skip "the static libraries are not installed"
	! grep -Eq '__[at]san_init' "$BUILD/perf-bpf" || skip "sanitizers cannot be linked statically"
	env -u MAKEFLAGS make -s -C "$TESTS/.." O="$BUILD" static 2>warnings
	assert_empty warnings
	mkdir root
	cp "$BUILD/static/$(awk '$1 == "COPY" { print $2 }' "$DEPLOY/Containerfile")" root
}

alone() {
	chroot root /perf-bpf "$@"
}

# same COMMAND [OPTION...]: the static build prints what the ordinary one does.
same() {
	alone "$@" >static.out
	(cd root && perf-bpf "$@") | cmp - static.out
}

test_the_static_build_needs_nothing() {
	local format

	enter_namespaces
	ip link set lo up
	make_root
	cp "$FIXTURES"/{staged-old,staged-new,sched-amd64,maps-new}.data "$STAGED" root
	cp "$FIXTURES/staged-old.data" root/perf.data
	assert_grep '^static: without ' <(alone version)

	same progs -i perf.data -v
	same report --stdio --symfs .
	same script --symfs .
	same annotate
	same diff staged-old.data staged-new.data
	same sched latency -i sched-amd64.data
	same mem report --maps -i maps-new.data
	for format in folded svg pprof; do
		same export --to $format --symfs .
	done
	alone verify staged.bpf.o >out
	alone bench --prog one_copy staged.bpf.o >out

	# The kernel's own file systems are all that the live commands add.
	mkdir root/{proc,sys}
	mount -t proc proc root/proc
	mount --rbind /sys root/sys
	start_loader bpfrun "$STAGED" one_copy 600
	alone record -q -a -- /perf-bpf maps -d 0.2 >out
	assert_grep one_copy <(alone progs -i perf.data)
	alone stat -e cs /perf-bpf version >out 2>said
	alone trace /perf-bpf version >calls
	assert_grep 'write\(fd: 1' calls
	in_background script -qfc 'TERM=screen exec chroot root /perf-bpf top -d 0.2' screen >out
	eventually grep -qs one_copy screen
	stop "$PID"

	need openssl
	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=agent -addext subjectAltName=IP:127.0.0.1 \
		-keyout root/key -out root/cert 2>openssl.err
	launch_agent chroot root /perf-bpf agent --tls-cert cert --tls-key key
	scrape --cacert root/cert
	stop_agent
}

# pod FILTER: jq's FILTER on the DaemonSet's pod.
pod() {
	jq "$@" <pod.json
}

# contain FILTER ARGUMENT...: runs the image under runc, as the kubelet would run the pod after jq's
# FILTER. The host's files that are not the kernel's are in the folder "host".
contain() {
	# shellcheck disable=SC2016 # they are jq's variables
	pod --arg here "$PWD" "$1"' | . as $pod | .containers[0] | {
		ociVersion: "1.0.2",
		root: { path: "root", readonly: .securityContext.readOnlyRootFilesystem },
		process: {
			cwd: "/", user: { uid: 0, gid: 0 }, args: (["/perf-bpf"] + $ARGS.positional),
			capabilities: (.securityContext.capabilities.add | map("CAP_" + .) |
				{ bounding: ., effective: ., permitted: . })
		},
		mounts: ([{ destination: "/proc", type: "proc", source: "proc" },
			{ destination: "/dev", type: "tmpfs", source: "tmpfs" },
			{ destination: "/sys", type: "sysfs", source: "sysfs", options: ["ro"] }] + [.volumeMounts[] | . as $mount | {
			destination: .mountPath, type: "bind", options: ["rbind", if .readOnly then "ro" else "rw" end],
			source: ($pod.volumes[] | select(.name == $mount.name) | .hostPath.path // "/secret" |
				if startswith("/sys/") then . else $here + "/host" + . end)
		}]),
		linux: { namespaces: (["mount", "ipc", "uts", "cgroup",
			if $pod.hostPID then empty else "pid" end,
			if $pod.hostNetwork then empty else "network" end] | map({ type: . })) }
	}' --args -- "${@:2}" >config.json
	exec runc --root "$PWD/runc" run "perf-bpf-test-$$-$BASHPID" </dev/null
}

# Starts a workload in what looks like the container "app" of the pod "web".
start_pod() {
	local uid=0a1b2c3d-0000-4000-8000-0123456789ab id

	id=$(printf '%064x' $$)
	need runc
	need yq
	yq .spec.template.spec "$DEPLOY/daemonset.yaml" >pod.json
	mkdir -p host/{secret,var/lib/perf-bpf,var/log/containers,"var/log/pods/shop_web_$uid"}
	: >"host/var/log/containers/web_shop_app-$id.log"
	echo sesame >host/secret/token

	make_cgroup "/kubepods-$$"
	make_cgroup "/kubepods-$$/pod$uid"
	make_cgroup "/kubepods-$$/pod$uid/$id"
	start_hooked packet cgroup_skb
}

test_the_container_sees_the_host() {
	local -a arguments

	enter_namespaces
	ip link set lo up
	make_root
	start_pod
	mapfile -t arguments < <(pod -r '.containers[0].args[]')
	launch_agent contain . "${arguments[@]}" -F 997 --run-stats
	URL=http://127.0.0.1:$(pod '.containers[0].ports[0].containerPort')

	assert_eq "$(status_of "$(pod -r '.containers[0].readinessProbe.httpGet.path')") $(status_of /metrics)" '200 401'
	eventually has_reached 'payer_cpu_seconds_total{name="on_cgroup_skb",cgroup="",payer_namespace="shop",payer_pod="web",payer_container="app"}' \
		0.02 --oauth2-bearer sesame
	assert_grep '^perf_bpf_program_hook_seconds_total.name="on_cgroup_skb",type="cgroup_skb",loader="hooked"' metrics
	save
	stop_agent

	perf-bpf progs -i host/var/lib/perf-bpf/perf.data -v --format json >out
	assert_grep " ${CGROUP#"$CGROUP_ROOT"}\$" <(bill_of cgroup_skb out '.attach[]')
	assert_eq "$(bill_of cgroup_skb out '.loader_cgroup')" "${CGROUP#"$CGROUP_ROOT"}"
}

# assert_lacks FILTER CHECK REGEX: after jq's FILTER on the pod, that check fails, and says so.
assert_lacks() {
	(contain "$1" check --format csv) >checks 2>said || true
	assert_grep "^$2,[^,]*,no,.*$3" checks
}

test_check_names_what_the_container_lacks() {
	local capability='.containers[0].securityContext.capabilities.add' each
	local checks='^(kernel|bpf-code|maps|hooks|loaders|objects|host-processes|host-cgroups|host-pins|container-names),'

	enter_namespaces
	make_root
	start_pod
	(contain . check --format csv) >checks
	assert_eq "$(grep -E "$checks" checks | grep -c ,yes,)" 10 "checks that pass in $(cat checks)"

	for each in bpf-code:SYS_ADMIN kernel-names:SYSLOG loaders:SYS_PTRACE loaders:DAC_READ_SEARCH objects:SETUID; do
		assert_lacks "$capability -= [\"${each#*:}\"]" "${each%:*}" "CAP_${each#*:}"
	done
	assert_lacks "$capability -= [\"SYS_ADMIN\", \"NET_ADMIN\"]" hooks CAP_NET_ADMIN
	assert_lacks '.hostPID = false' host-processes hostPID
	assert_lacks '.hostNetwork = false' host-network hostNetwork
	assert_lacks 'del(.containers[0].volumeMounts[] | select(.name == "cgroups"))' host-cgroups /sys/fs/cgroup
	assert_lacks 'del(.containers[0].volumeMounts[] | select(.mountPath | test("/log/")))' container-names /var/log/pods
	! grep -q ' - bpf ' /proc/1/mountinfo ||
		assert_lacks 'del(.containers[0].volumeMounts[] | select(.name == "pins"))' host-pins /sys/fs/bpf
}

install_unit() {
	sed "s,@BINDIR@,$BUILD," "$DEPLOY/perf-bpf-agent.service.in" >perf-bpf-agent.service
}

test_systemd_accepts_the_unit() {
	need systemd-analyze
	need yq
	install_unit
	systemd-analyze verify --man=no ./perf-bpf-agent.service >said 2>&1
	assert_no_grep perf-bpf-agent said
	assert_eq "$(sed -n 's/^\(AmbientCapabilities\|CapabilityBoundingSet\)=//p' perf-bpf-agent.service | uniq)" \
		"$(yq -r '.spec.template.spec.containers[0].securityContext.capabilities.add | map("CAP_" + .) | join(" ")' \
			"$DEPLOY/daemonset.yaml")" "the unit's capabilities, beside the pod's"
}

test_the_units_user_sees_other_users_programs() {
	local capabilities loading=+sys_admin,+net_admin,+dac_read_search

	enter_namespaces
	ip link set lo up
	install_unit
	capabilities=$(sed -n 's/^AmbientCapabilities=//p' perf-bpf-agent.service | sed 's/CAP_/+/g; s/ /,/g')
	mkdir -m 777 state
	start_loader setpriv --reuid 61185 --inh-caps "$loading" --ambient-caps "$loading" \
		bpfrun "$STAGED" one_copy 600 /sys/fs/bpf/staged
	launch_agent setpriv --reuid 61184 --regid 61184 --clear-groups --no-new-privs \
		--bounding-set "-all,${capabilities,,}" --inh-caps "${capabilities,,}" --ambient-caps "${capabilities,,}" \
		perf-bpf agent -F 997 -o state/perf.data
	eventually has_reached 'program_cpu_seconds_total{name="one_copy",type="sched_cls",loader="bpfrun"}' 0.3
	save
	stop_agent
	perf-bpf progs -i state/perf.data -v --prog one_copy --format json >out
	assert_eq "$(jq -r '.programs[0] | [.pinned[0], (.inlined | length > 2)] | join(" ")' out)" '/sys/fs/bpf/staged true'
}

test_alerts_fire_when_they_should() {
	need promtool
	promtool check config "$DEPLOY/prometheus.yaml" >out
	promtool test rules "$FIXTURES/alerts-test.yaml"
	assert_eq "$(sed -n 's/.*alertname: //p' "$FIXTURES/alerts-test.yaml" | sort -u)" \
		"$(sed -n 's/.*- alert: //p' "$DEPLOY/alerts.yaml" | sort)" 'the alerts that are tested'
}

# query EXPRESSION [TIME]: prints its values.
query() {
	URL=http://127.0.0.1:9090 get /api/v1/query --data-urlencode "query=$1" ${2:+-d time="$2"} |
		jq -r '.data.result[].value[1]'
}

is_scraped() {
	[ "$(query up 2>query.err)" = 1 ]
}

test_prometheus_agrees_with_progs_and_fills_the_dashboard() {
	local expression theirs nr=0

	enter_namespaces
	need prometheus
	ip link set lo up
	sed 's/15s/250ms/' "$DEPLOY/prometheus.yaml" >prometheus.yaml
	cp "$DEPLOY/alerts.yaml" .
	in_background prometheus --config.file prometheus.yaml --storage.tsdb.path data \
		--web.listen-address 127.0.0.1:9090 2>prometheus.log
	start_loader make-maps full:hash:64:64:load=inserts
	launch_agent perf-bpf agent -F 997 --run-stats
	eventually is_scraped

	# At this priority its share of a CPU is steady on a busy machine too.
	prepare_for_hooks
	start_loader nice -n -20 hooked -g "$CGROUP" -r 2000 getppid 600 raw_sys_enter
	eventually has_reached 'program_cpu_seconds_total{name="on_raw_sys_enter"' 0.3
	perf-bpf progs -d 4 --format json >out 2>warnings
	theirs=$(query 'rate(perf_bpf_program_cpu_seconds_total{name="on_raw_sys_enter"}[4s])')
	assert_between "$(bill_of raw_sys_enter out "100 * $theirs / .total_percent")" 0.9 1.1 'rate() over progs'

	# shellcheck disable=SC2016 # they are Grafana's variables
	while read -r expression; do
		assert_grep '^[0-9]' <(query "$expression")
		nr=$((nr + 1))
	done < <(jq -r '(.panels[].targets[].expr | gsub("\\$__rate_interval"; "4s") | gsub("\\$instance"; ".*")),
		(.templating.list[].query | capture("label_values\\((?<of>.*), instance\\)").of)' "$DEPLOY/dashboard.json")
	assert_eq $nr $(($(grep -c '"expr"' "$DEPLOY/dashboard.json") + 1)) queries
	stop_agent
}
