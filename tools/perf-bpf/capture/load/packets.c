// SPDX-License-Identifier: GPL-2.0-only
/* libpcap's header clashes with <linux/bpf.h>, so this file includes nothing of BPF. */
#include "capture/load/packets.h"

#include <linux/if_ether.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>

#include "base/library.h"
#include "base/log.h"

DEFINE_LIBRARY(libpcap, PCAP_SONAME);
LIBRARY_FUNCTION(libpcap, pcap_close);
LIBRARY_FUNCTION(libpcap, pcap_datalink);
LIBRARY_FUNCTION(libpcap, pcap_datalink_val_to_description_or_dlt);
LIBRARY_FUNCTION(libpcap, pcap_geterr);
LIBRARY_FUNCTION(libpcap, pcap_next_ex);
LIBRARY_FUNCTION(libpcap, pcap_open_offline);

/* A benchmark has time for no more. */
#define MAX_PACKETS 100000
#define MAX_BYTES (256 * MiB)

#define HOW_TO_CAPTURE "give --pcap a file that 'tcpdump -w' made"

/* Both addresses are locally administered ones. */
static const u8 made_up_addresses[2 * ETH_ALEN] = { 2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1 };

/* An ACK with ten bytes of data, from 10.0.0.1:40000 to 10.0.0.2:80, with right checksums. */
/* clang-format off */
static const u8 tcp_packet[] = {
	0x45, 0x00, 0x00, 0x32, 0x00, 0x01, 0x40, 0x00, 0x40, 0x06, 0x26, 0xc3,
	10, 0, 0, 1, 10, 0, 0, 2,
	0x9c, 0x40, 0x00, 0x50, 0, 0, 0, 1, 0, 0, 0, 1, 0x50, 0x10, 0xff, 0xff, 0xff, 0x35, 0x00, 0x00,
	0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
};
/* clang-format on */

/* What was captured of one packet, from the start of its Ethernet header or else of what follows that. */
struct captured {
	const u8 *data;
	u32 size;
	u32 cut; /* the bytes at its end that were not captured */
	u16 protocol; /* if it has no Ethernet header */
	bool has_header;
};

/* What was cut off becomes zeroes, so that the lengths in the headers stay true. */
static int add_packet(struct packets *packets, struct captured from)
{
	u32 start = from.has_header ? 0 : ETH_HLEN;
	u32 size = min((u64)start + from.size + from.cut, MAX_PACKET_SIZE);
	u8 *data = arena__alloc(&packets->arena, size + 1);

	if (!data)
		return -ENOMEM;
	if (start) {
		memcpy(data, made_up_addresses, sizeof(made_up_addresses));
		data[ETH_HLEN - 2] = from.protocol >> 8;
		data[ETH_HLEN - 1] = from.protocol;
	}
	memcpy(data + start, from.data, min(from.size, size - start));
	return array__push(&packets->all, (struct packet){ data, size });
}

/* Replaces a cooked capture's header of @size bytes, which has the protocol at @at. */
static bool strip_header(struct captured *packet, u32 size, u32 at)
{
	if (packet->size < size)
		return false;
	packet->protocol = packet->data[at] << 8 | packet->data[at + 1];
	packet->data += size;
	packet->size -= size;
	return true;
}

/* False for a kind of link that we do not know, or a packet that is too short for its kind. */
static bool find_payload(int link, struct captured *packet)
{
	switch (link) {
	case DLT_EN10MB:
		return packet->has_header = true;
	case DLT_LINUX_SLL:
		return strip_header(packet, SLL_HDR_LEN, offsetof(struct sll_header, sll_protocol));
	case DLT_LINUX_SLL2:
		return strip_header(packet, SLL2_HDR_LEN,
				    offsetof(struct sll2_header, sll2_protocol));
	case DLT_RAW:
	case DLT_IPV4:
	case DLT_IPV6:
		packet->protocol = packet->size && packet->data[0] >> 4 == 6 ? ETH_P_IPV6 :
									       ETH_P_IP;
		return true;
	default:
		return false;
	}
}

static int read_all(struct packets *packets, pcap_t *pcap, const char *path)
{
	int link = dl_pcap_datalink(pcap), result;
	struct pcap_pkthdr *header;
	const u8 *data;
	u64 bytes = 0;

	while ((result = dl_pcap_next_ex(pcap, &header, &data)) == 1) {
		struct captured packet = { data, header->caplen,
					   header->len - min(header->len, header->caplen) };

		if (packets->all.nr == MAX_PACKETS || bytes > MAX_BYTES) {
			pr_warn("using only the first %zu packets of %s", packets->all.nr, path);
			return 0;
		}
		if (!find_payload(link, &packet))
			return pr_fail(-EBADMSG,
				       "%s: packet %zu is not Ethernet, IP or a whole cooked capture, but %s; capture on another device",
				       path, packets->all.nr + 1,
				       dl_pcap_datalink_val_to_description_or_dlt(link));
		if (add_packet(packets, packet))
			return -ENOMEM;
		bytes += packets->all.items[packets->all.nr - 1].size;
	}
	if (result != PCAP_ERROR_BREAK)
		return pr_fail(-EBADMSG, "%s is damaged at packet %zu: %s; capture it again", path,
			       packets->all.nr + 1, dl_pcap_geterr(pcap));
	return packets->all.nr ? 0 : pr_fail(-ENODATA, "%s has no packets; capture some", path);
}

int packets__read(struct packets *packets, const char *path)
{
	char problem[PCAP_ERRBUF_SIZE];
	pcap_t *pcap;
	int err;

	if (!path)
		return add_packet(packets, (struct captured){ tcp_packet, sizeof(tcp_packet),
							      .protocol = ETH_P_IP });

	err = library__load(&libpcap, "--pcap");
	if (err)
		return err;

	pcap = dl_pcap_open_offline(path, problem);
	if (!pcap)
		return pr_fail(-EBADMSG, "cannot read %s%s%s; " HOW_TO_CAPTURE,
			       starts_with(problem, path) ? "" : path,
			       starts_with(problem, path) ? "" : ": ", problem);
	err = read_all(packets, pcap, path);
	dl_pcap_close(pcap);
	return err;
}

void packets__deinit(struct packets *packets)
{
	array__deinit(&packets->all);
	arena__deinit(&packets->arena);
}
