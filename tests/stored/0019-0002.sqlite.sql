BEGIN TRANSACTION;
CREATE TABLE noticebar_actors (
	notice_id VARCHAR(24) NOT NULL, 
	actor_id VARCHAR(255) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	events BIGINT NOT NULL, 
	first_version BIGINT NOT NULL, 
	last_version BIGINT NOT NULL, 
	PRIMARY KEY (notice_id, actor_id)
);
INSERT INTO "noticebar_actors" VALUES('6b3636d96e1eedc943c013ed','grace','ada','Grace',1,1799150400000002,1799150400000002);
CREATE TABLE noticebar_addresses (
	user_id VARCHAR(255) NOT NULL, 
	channel VARCHAR(64) NOT NULL, 
	address VARCHAR(255) NOT NULL, 
	PRIMARY KEY (user_id, channel)
);
CREATE TABLE noticebar_api_keys (
	id VARCHAR(24) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	scope VARCHAR(16) NOT NULL, 
	prefix VARCHAR(16) NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	created_at BIGINT NOT NULL, 
	last_used_at BIGINT, 
	revoked_at BIGINT, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_api_keys" VALUES('6b3636d948f0344bdcd05d4f','Cron','full','nb_000000','5d6c8f62136896df4f6214394beca676fded6786cafcecf2468f905a21a64fb9',1799150400000000,NULL,NULL);
CREATE TABLE noticebar_available_channels (
	name VARCHAR(64) NOT NULL, 
	set_up_at BIGINT NOT NULL, 
	announced_at BIGINT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "noticebar_available_channels" VALUES('email',1799150400000000,1799150400000000);
INSERT INTO "noticebar_available_channels" VALUES('push',1799150400000000,1799150400000000);
CREATE TABLE noticebar_broadcast_dismissals (
	user_id VARCHAR(255) NOT NULL, 
	broadcast_id VARCHAR(24) NOT NULL, 
	showing INTEGER NOT NULL, 
	PRIMARY KEY (user_id, broadcast_id)
);
INSERT INTO "noticebar_broadcast_dismissals" VALUES('grace','6b3636d988176c105295d540',0);
CREATE TABLE noticebar_broadcasts (
	id VARCHAR(24) NOT NULL, 
	title TEXT NOT NULL, 
	message TEXT NOT NULL, 
	level VARCHAR(16) NOT NULL, 
	audience VARCHAR(16) NOT NULL, 
	dismissible BOOLEAN NOT NULL, 
	draft BOOLEAN NOT NULL, 
	starts_at BIGINT, 
	ends_at BIGINT, 
	work_starts_at BIGINT, 
	work_ends_at BIGINT, 
	gone_at BIGINT NOT NULL, 
	timezone VARCHAR(64), 
	generation INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	serial BIGINT NOT NULL, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, "key" VARCHAR(255), tags TEXT, paths TEXT, translations TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_broadcasts" VALUES('6b3636d988176c105295d540','Upgrade','*Soon*','maintenance','users',1,0,1799150400000000,NULL,1799323200000000,1799409600000000,1799409600000000,NULL,0,1,1799150400000000,1799150400000000,1799150400000000,NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_broadcasts" VALUES('6b3636d91502fce909ef233b','Not yet','','info','users',1,1,NULL,NULL,NULL,NULL,253370764800000000,NULL,0,1,1799150400000001,1799150400000000,1799150400000000,NULL,NULL,NULL,NULL);
CREATE TABLE noticebar_channels (
	name VARCHAR(255) NOT NULL, 
	trouble TEXT, 
	trouble_since BIGINT, 
	next_try_at BIGINT, 
	paused BOOLEAN NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "noticebar_channels" VALUES('email',NULL,NULL,NULL,0);
CREATE TABLE noticebar_choices (
	user_id VARCHAR(255) NOT NULL, 
	category VARCHAR(255) NOT NULL, 
	channel VARCHAR(64) NOT NULL, 
	enabled BOOLEAN, 
	cadence VARCHAR(16), 
	version BIGINT NOT NULL, 
	PRIMARY KEY (user_id, category, channel)
);
INSERT INTO "noticebar_choices" VALUES('ada','general','email',1,'weekly',1799150400000004);
INSERT INTO "noticebar_choices" VALUES('grace','general','email',1,'immediate',1799150400000004);
INSERT INTO "noticebar_choices" VALUES('admin','general','email',1,'immediate',1799150400000001);
CREATE TABLE noticebar_counters (
	metric VARCHAR(255) NOT NULL, 
	label VARCHAR(255) NOT NULL, 
	total BIGINT NOT NULL, 
	PRIMARY KEY (metric, label)
);
CREATE TABLE noticebar_daily_totals (
	day DATE NOT NULL, 
	kind VARCHAR(255) NOT NULL, 
	channel VARCHAR(64) NOT NULL, 
	figure VARCHAR(16) NOT NULL, 
	total BIGINT NOT NULL, 
	PRIMARY KEY (day, kind, channel, figure)
);
CREATE TABLE noticebar_deliveries (
	notice_id VARCHAR(24) NOT NULL, 
	channel VARCHAR(64) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	due_at BIGINT, 
	digest_id VARCHAR(24), 
	rendered_fingerprint VARCHAR(64), 
	sent_at BIGINT, 
	sent_fingerprint VARCHAR(64), 
	changed_at BIGINT NOT NULL, has_news BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (notice_id, channel)
);
INSERT INTO "noticebar_deliveries" VALUES('6b3636d96e1eedc943c013ed','email','ada','held',NULL,'6b3636d9f744f568d086ba39',NULL,NULL,NULL,1799150400000000,0);
INSERT INTO "noticebar_deliveries" VALUES('6b3636d907f88b26b6d79987','email','admin','held',NULL,'6b3636d96996551807e4ac1c','37c187034856b56f2bfff3af5b0de882d3e40cb9af1a55cc4438f7b6d74b5fec',NULL,NULL,1799150400000000,0);
INSERT INTO "noticebar_deliveries" VALUES('6b3636d91f7789a2d87cf144','email','ada','waiting',1799236800000000,NULL,NULL,NULL,NULL,1799150400000000,0);
INSERT INTO "noticebar_deliveries" VALUES('6b3636d968dfbc1e496cd1c0','email','grace','sent',NULL,NULL,NULL,1799150580000000,'2b6fe28797bb79ec3e66b4d3e75832b0b56244ee3dca2b015a58717774828d5c',1799150580000000,0);
INSERT INTO "noticebar_deliveries" VALUES('6b3636d9b39e68e1b4246dc8','email','ada','held',NULL,'6b3636d96fa89ba56b210937',NULL,NULL,NULL,1799150400000000,0);
INSERT INTO "noticebar_deliveries" VALUES('6b3636d9bd0ae588dbc52509','email','ada','held',NULL,'6b3636d96fa89ba56b210937',NULL,NULL,NULL,1799150400000000,0);
CREATE TABLE noticebar_digests (
	id VARCHAR(24) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	channel VARCHAR(64) NOT NULL, 
	cadence VARCHAR(16) NOT NULL, 
	period VARCHAR(10), 
	stage VARCHAR(16) NOT NULL, 
	scheduled_at BIGINT NOT NULL, 
	waiting_since BIGINT NOT NULL, 
	due_at BIGINT, 
	report TEXT, 
	changed_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_digests" VALUES('6b3636d9f744f568d086ba39','ada','email','daily','2027-01-06','planned',1799222400000000,1799222400000000,1799222400000000,NULL,1799150400000000);
INSERT INTO "noticebar_digests" VALUES('6b3636d96fa89ba56b210937','ada','email','weekly','2027-01-11','planned',1799654400000000,1799654400000000,1799654400000000,NULL,1799150400000000);
INSERT INTO "noticebar_digests" VALUES('6b3636d9d057f70575326dfd','grace','email','immediate',NULL,'sent',1799150520000000,1799150400000000,NULL,'["sent_in",{"purpose":"immediate mail","id":"6b3636d9d057f70575326dfd"}]',1799150580000000);
INSERT INTO "noticebar_digests" VALUES('6b3636d96996551807e4ac1c','admin','email','immediate',NULL,'queued',1799150520000000,1799150400000000,NULL,NULL,1799150580000000);
CREATE TABLE noticebar_events (
	user_id VARCHAR(255) NOT NULL, 
	dedupe_key VARCHAR(255) NOT NULL, 
	notice_id VARCHAR(24), 
	at BIGINT NOT NULL, 
	PRIMARY KEY (user_id, dedupe_key)
)
 WITHOUT ROWID

;
INSERT INTO "noticebar_events" VALUES('ada','reply-0','6b3636d9b39e68e1b4246dc8',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-1','6b3636d9b39e68e1b4246dc8',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-2','6b3636d9b39e68e1b4246dc8',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-3','6b3636d9b39e68e1b4246dc8',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-4','6b3636d9b39e68e1b4246dc8',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-5','6b3636d9b39e68e1b4246dc8',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-6','6b3636d9b39e68e1b4246dc8',1799150400000000);
CREATE TABLE noticebar_feed (
	topic INTEGER NOT NULL, 
	version BIGINT NOT NULL, 
	disconnects BIGINT NOT NULL, 
	mark BIGINT NOT NULL, 
	PRIMARY KEY (topic)
);
INSERT INTO "noticebar_feed" VALUES(-2638875026948657985,1799150400000002,0,32);
INSERT INTO "noticebar_feed" VALUES(-314661378529106987,1799150400000005,0,29);
INSERT INTO "noticebar_feed" VALUES(0,1799150400000001,0,26);
INSERT INTO "noticebar_feed" VALUES(1562989052550317351,1799150400000021,0,23);
CREATE TABLE noticebar_heartbeats (
	job VARCHAR(255) NOT NULL, 
	well_until BIGINT NOT NULL, 
	PRIMARY KEY (job)
);
CREATE TABLE noticebar_history (
	serial INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	notice_id VARCHAR(24), 
	kind VARCHAR(255), 
	"key" VARCHAR(255), 
	group_key VARCHAR(255), 
	dedupe_key VARCHAR(255), 
	outcome VARCHAR(32) NOT NULL, 
	reason TEXT, channel VARCHAR(64), count BIGINT, 
	PRIMARY KEY (serial)
);
INSERT INTO "noticebar_history" VALUES(1,1799150400000000,'ada','6b3636d96e1eedc943c013ed','notification_project_invite','project-invite-6b3636d943cc025c85b505e8',NULL,NULL,'created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(2,1799150400000000,'ada','6b3636d9bd0ae588dbc52509','message','export',NULL,NULL,'created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(3,1799150400000000,'ada','6b3636d9b39e68e1b4246dc8','message',NULL,'replies','reply-0','created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(4,1799150400000000,'ada','6b3636d9b39e68e1b4246dc8','message',NULL,'replies','reply-1','collapsed',NULL,NULL,2);
INSERT INTO "noticebar_history" VALUES(5,1799150400000000,'ada','6b3636d9b39e68e1b4246dc8','message',NULL,'replies','reply-2','collapsed',NULL,NULL,3);
INSERT INTO "noticebar_history" VALUES(6,1799150400000000,'ada','6b3636d9b39e68e1b4246dc8','message',NULL,'replies','reply-3','collapsed',NULL,NULL,4);
INSERT INTO "noticebar_history" VALUES(7,1799150400000000,'ada','6b3636d9b39e68e1b4246dc8','message',NULL,'replies','reply-4','collapsed',NULL,NULL,5);
INSERT INTO "noticebar_history" VALUES(8,1799150400000000,'ada','6b3636d9b39e68e1b4246dc8','message',NULL,'replies','reply-5','collapsed',NULL,NULL,6);
INSERT INTO "noticebar_history" VALUES(9,1799150400000000,'ada','6b3636d9b39e68e1b4246dc8','message',NULL,'replies','reply-6','collapsed',NULL,NULL,7);
INSERT INTO "noticebar_history" VALUES(10,1799150400000000,'ada','6b3636d961e3c10087b4a723','message',NULL,NULL,NULL,'created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(11,1799150400000000,'ada','6b3636d961e3c10087b4a723','message',NULL,NULL,NULL,'read',NULL,NULL,1);
INSERT INTO "noticebar_history" VALUES(12,1799150400000000,'ada','6b3636d959d26587bf24ad2f','message','welcome',NULL,NULL,'created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(13,1799150400000000,'ada','6b3636d959d26587bf24ad2f','message','welcome',NULL,NULL,'dismissed',NULL,NULL,1);
INSERT INTO "noticebar_history" VALUES(14,1799150400000000,'ada','6b3636d91f7789a2d87cf144','message',NULL,NULL,NULL,'created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(15,1799150400000000,'ada','6b3636d91f7789a2d87cf144','message',NULL,NULL,NULL,'snoozed',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(16,1799150400000000,'ada','6b3636d94d434029e0622d29','message','unlinked',NULL,NULL,'created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(17,1799150400000000,'ada','6b3636d94d434029e0622d29','message','unlinked',NULL,NULL,'resolved',NULL,NULL,1);
INSERT INTO "noticebar_history" VALUES(18,1799150400000000,'grace','6b3636d968dfbc1e496cd1c0','message',NULL,NULL,NULL,'created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(19,1799150400000000,'admin','6b3636d907f88b26b6d79987','message',NULL,NULL,NULL,'created',NULL,NULL,NULL);
INSERT INTO "noticebar_history" VALUES(20,1799150580000000,'grace','6b3636d968dfbc1e496cd1c0','message',NULL,NULL,NULL,'mailed','["sent_in",{"purpose":"immediate mail","id":"6b3636d9d057f70575326dfd"}]','email',NULL);
INSERT INTO "noticebar_history" VALUES(21,1799150580000000,'admin','6b3636d907f88b26b6d79987','message',NULL,NULL,NULL,'mail_deferred','["not_taken",{"purpose":"immediate mail","id":"6b3636d96996551807e4ac1c","answer":"451 Try later"}]','email',NULL);
CREATE TABLE noticebar_history_readers (
	name VARCHAR(64) NOT NULL, 
	position BIGINT NOT NULL, 
	gaps TEXT NOT NULL, 
	read_at BIGINT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE noticebar_languages (
	user_id VARCHAR(255) NOT NULL, 
	chosen VARCHAR(35), 
	seen VARCHAR(35), 
	PRIMARY KEY (user_id)
);
CREATE TABLE noticebar_muted_groups (
	user_id VARCHAR(255) NOT NULL, 
	group_key VARCHAR(255) NOT NULL, 
	label VARCHAR(255), 
	PRIMARY KEY (user_id, group_key)
);
INSERT INTO "noticebar_muted_groups" VALUES('ada','noisy','A noisy thread');
CREATE TABLE noticebar_notices (
	serial INTEGER NOT NULL, 
	id VARCHAR(24) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	version BIGINT NOT NULL, 
	kind VARCHAR(255) NOT NULL, 
	category VARCHAR(255) NOT NULL, 
	priority SMALLINT NOT NULL, 
	origin VARCHAR(16) NOT NULL, 
	in_app BOOLEAN NOT NULL, 
	count BIGINT NOT NULL, 
	"key" VARCHAR(255), 
	group_key VARCHAR(255), 
	open_group VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	snoozed_until BIGINT, 
	settled_at BIGINT, 
	news_at BIGINT, 
	data TEXT, 
	earlier_1 TEXT, 
	earlier_2 TEXT, 
	earlier_3 TEXT, 
	earlier_4 TEXT, undo TEXT, undo_until BIGINT, may_send BOOLEAN DEFAULT 0 NOT NULL, actors TEXT, actor_count BIGINT DEFAULT '0' NOT NULL, actor_mark BIGINT, 
	PRIMARY KEY (serial)
);
INSERT INTO "noticebar_notices" VALUES(1,'6b3636d96e1eedc943c013ed','ada','unread',1799150400000002,'notification_project_invite','invitations',2,'app',1,1,'project-invite-6b3636d943cc025c85b505e8',NULL,NULL,1799150400000000,1799150400000000,1801742400000000,NULL,NULL,NULL,'{"userName":"Grace","projectName":"Field notes","projectId":"6b3636d9de5e2c8d9cd529b4","token":"nb_6b3636d943cc025c85b505e8"}',NULL,NULL,NULL,NULL,NULL,NULL,1,'[["grace", "Grace", 1799150400000002]]',1,1799150400000002);
INSERT INTO "noticebar_notices" VALUES(2,'6b3636d9bd0ae588dbc52509','ada','unread',1799150400000006,'message','general',1,'app',1,1,'export',NULL,NULL,1799150400000000,1799150400000000,1799928000000000,NULL,NULL,NULL,'{"title":"Zoë''s export 🦉","z":[1,2.5,null],"a":{"nul":"\u0000"}}',NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0,NULL);
INSERT INTO "noticebar_notices" VALUES(3,'6b3636d9b39e68e1b4246dc8','ada','unread',1799150400000013,'message','general',1,'app',1,7,NULL,'replies','b994278263e7906e3925654120c01d34c283e039057558e2b618756d0604b5a9',1799150400000000,1799150400000000,NULL,NULL,NULL,NULL,'{"title":"Reply 6"}','[1799150400000000,{"title":"Reply 5"}]','[1799150400000000,{"title":"Reply 4"}]','[1799150400000000,{"title":"Reply 3"}]','[1799150400000000,{"title":"Reply 2"}]',NULL,NULL,1,NULL,0,NULL);
INSERT INTO "noticebar_notices" VALUES(4,'6b3636d961e3c10087b4a723','ada','read',1799150400000014,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,1799150400000000,NULL,'{"title":"Read"}',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL);
INSERT INTO "noticebar_notices" VALUES(5,'6b3636d959d26587bf24ad2f','ada','dismissed',1799150400000016,'message','general',1,'app',1,1,'welcome',NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,1799150400000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL);
INSERT INTO "noticebar_notices" VALUES(6,'6b3636d91f7789a2d87cf144','ada','unread',1799150400000018,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,1799236800000000,NULL,NULL,'{"title":"Snoozed"}',NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0,NULL);
INSERT INTO "noticebar_notices" VALUES(7,'6b3636d94d434029e0622d29','ada','resolved',1799150400000020,'message','general',1,'app',1,1,'unlinked',NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,1799150400000000,NULL,'{"title":"Resolved"}',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL);
INSERT INTO "noticebar_notices" VALUES(8,'6b3636d968dfbc1e496cd1c0','grace','unread',1799150400000005,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,NULL,NULL,'{"title":"For grace"}',NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0,NULL);
INSERT INTO "noticebar_notices" VALUES(9,'6b3636d907f88b26b6d79987','admin','unread',1799150400000002,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,NULL,NULL,'{"title":"For admin"}',NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0,NULL);
CREATE TABLE noticebar_outbox (
	id VARCHAR(24) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	purpose VARCHAR(255) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	address VARCHAR(320), 
	content TEXT, 
	queued_at BIGINT NOT NULL, 
	due_at BIGINT, 
	claim VARCHAR(24), 
	attempts INTEGER NOT NULL, 
	attempted_at BIGINT, 
	answer TEXT, channel VARCHAR(255) DEFAULT 'email' NOT NULL, failure VARCHAR(16), is_own_fault BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_outbox" VALUES('6b3636d9d057f70575326dfd','grace','immediate mail','sent','grace@example.org',NULL,1799150580000000,NULL,NULL,1,1799150580000000,'250 Kept','email',NULL,0);
INSERT INTO "noticebar_outbox" VALUES('6b3636d96996551807e4ac1c','admin','immediate mail','waiting','admin@example.org',NULL,1799150580000000,1799150640000000,NULL,1,1799150580000000,'451 Try later','email','Deferred',0);
CREATE TABLE noticebar_processes (
	id VARCHAR(24) NOT NULL, 
	sockets INTEGER NOT NULL, 
	alive_until BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE noticebar_profiles (
	user_id VARCHAR(255) NOT NULL, 
	email VARCHAR(320), 
	name VARCHAR(255), 
	timezone VARCHAR(64), 
	digest_hour INTEGER, 
	quiet_from INTEGER, 
	quiet_until INTEGER, 
	PRIMARY KEY (user_id)
);
INSERT INTO "noticebar_profiles" VALUES('ada',NULL,NULL,'Europe/Paris',9,22,7);
CREATE TABLE noticebar_push_devices (
	id VARCHAR(24) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	endpoint TEXT NOT NULL, 
	endpoint_hash VARCHAR(64) NOT NULL, 
	p256dh VARCHAR(255) NOT NULL, 
	auth VARCHAR(255) NOT NULL, 
	site VARCHAR(255) NOT NULL, 
	browser VARCHAR(255), 
	system VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	seen_at BIGINT NOT NULL, 
	paused_until BIGINT, 
	PRIMARY KEY (id)
);
CREATE TABLE noticebar_push_keys (
	id INTEGER NOT NULL, 
	private_pem TEXT NOT NULL, 
	public_pem TEXT NOT NULL, 
	public_key VARCHAR(255) NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE noticebar_push_receipts (
	user_id VARCHAR(255) NOT NULL, 
	message VARCHAR(255) NOT NULL, 
	device_id VARCHAR(24) NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (user_id, message, device_id)
);
CREATE TABLE noticebar_queue (
	serial INTEGER NOT NULL, 
	id VARCHAR(24) NOT NULL, 
	command TEXT NOT NULL, "key" VARCHAR(255), users_listed BOOLEAN DEFAULT 0 NOT NULL, failures BIGINT DEFAULT '0' NOT NULL, error TEXT, failing_since BIGINT, retry_at BIGINT, set_aside_at BIGINT, awaited BOOLEAN DEFAULT 0 NOT NULL, steps BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (serial)
);
INSERT INTO "noticebar_queue" VALUES(1,'6b3636d9c15d7265761cae80','{"kind": "message", "data": {"title": "Left in the queue"}, "key": null, "force": false, "dedupe_key": null, "group_key": null, "expires_at": null, "send_at": null, "actor": null, "origin": "app", "always_store": false, "use_channels": true, "keep_expiry": false, "command": "notify", "user_ids": []}',NULL,1,0,NULL,NULL,NULL,NULL,0,0);
CREATE TABLE noticebar_queue_results (
	serial INTEGER NOT NULL, 
	command_id VARCHAR(24) NOT NULL, 
	topic BIGINT NOT NULL, 
	result TEXT NOT NULL, 
	PRIMARY KEY (serial)
);
CREATE TABLE noticebar_queue_users (
	command_id VARCHAR(24) NOT NULL, 
	recipient_id VARCHAR(255) NOT NULL, 
	PRIMARY KEY (command_id, recipient_id)
);
INSERT INTO "noticebar_queue_users" VALUES('6b3636d9c15d7265761cae80','ada');
CREATE TABLE noticebar_scheduled (
	serial INTEGER NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	call_id VARCHAR(24) NOT NULL, 
	due_at BIGINT NOT NULL, 
	kind VARCHAR(255) NOT NULL, 
	"key" VARCHAR(255), 
	group_key VARCHAR(255), 
	dedupe_key VARCHAR(255), 
	actor_id VARCHAR(255), 
	actor_name VARCHAR(255), 
	event TEXT NOT NULL, 
	PRIMARY KEY (serial)
);
CREATE TABLE noticebar_secret (
	id INTEGER NOT NULL, 
	fingerprint VARCHAR(255) NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_secret" VALUES(1,'scrypt:32768:8:1$mLMwmsYMXGDoFrUx$0c5d25108eaeb596dfb119cef402a8cbd5e531550852bd02c34e01180eb5b1dadc6f607335886cafe62194cbcc6636b02c4d3029e5828997e1bf7abdcc7ff4bf');
CREATE TABLE noticebar_sent_forms (
	id VARCHAR(64) NOT NULL, 
	answer TEXT, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE noticebar_site_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT noticebar_site_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "noticebar_site_version" VALUES('0002');
CREATE TABLE noticebar_unread_counts (
	user_id VARCHAR(255) NOT NULL, 
	unread BIGINT NOT NULL, 
	PRIMARY KEY (user_id)
)
 WITHOUT ROWID

;
INSERT INTO "noticebar_unread_counts" VALUES('ada',4);
INSERT INTO "noticebar_unread_counts" VALUES('admin',1);
INSERT INTO "noticebar_unread_counts" VALUES('grace',1);
CREATE TABLE noticebar_used_kinds (
	kind VARCHAR(255) NOT NULL, 
	PRIMARY KEY (kind)
);
INSERT INTO "noticebar_used_kinds" VALUES('notification_project_invite');
CREATE TABLE noticebar_user_tags (
	user_id VARCHAR(255) NOT NULL, 
	tag VARCHAR(255) NOT NULL, 
	PRIMARY KEY (user_id, tag)
);
CREATE TABLE noticebar_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT noticebar_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "noticebar_version" VALUES('0019');
CREATE TABLE site_attempts (
	subject_digest VARCHAR(64) NOT NULL, 
	count INTEGER NOT NULL, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (subject_digest)
);
CREATE TABLE site_invites (
	id VARCHAR(24) NOT NULL, 
	project_id VARCHAR(24) NOT NULL, 
	email VARCHAR(255) NOT NULL, 
	expires_at BIGINT NOT NULL, answer VARCHAR(16), 
	PRIMARY KEY (id), 
	FOREIGN KEY(project_id) REFERENCES site_projects (id) ON DELETE CASCADE
);
INSERT INTO "site_invites" VALUES('6b3636d943cc025c85b505e8','6b3636d9de5e2c8d9cd529b4','ada@example.org',1801742400000000,NULL);
CREATE TABLE site_links (
	token_digest VARCHAR(64) NOT NULL, 
	user_id VARCHAR(255), 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (token_digest), 
	FOREIGN KEY(user_id) REFERENCES site_users (id) ON DELETE CASCADE
);
CREATE TABLE site_lock (
	name VARCHAR(16) NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "site_lock" VALUES('site');
CREATE TABLE site_members (
	project_id VARCHAR(24) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	joined_at BIGINT NOT NULL, 
	PRIMARY KEY (project_id, user_id), 
	FOREIGN KEY(project_id) REFERENCES site_projects (id) ON DELETE CASCADE, 
	FOREIGN KEY(user_id) REFERENCES site_users (id) ON DELETE CASCADE
);
INSERT INTO "site_members" VALUES('6b3636d97411e2764a2b3586','ada',1799150400000000);
INSERT INTO "site_members" VALUES('6b3636d9de5e2c8d9cd529b4','grace',1799150400000000);
CREATE TABLE site_projects (
	id VARCHAR(24) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	owner_id VARCHAR(255) NOT NULL, 
	updated_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner_id) REFERENCES site_users (id)
);
INSERT INTO "site_projects" VALUES('6b3636d97411e2764a2b3586','Thesis','ada',1799150400000000);
INSERT INTO "site_projects" VALUES('6b3636d9de5e2c8d9cd529b4','Field notes','grace',1799150400000000);
CREATE TABLE site_sign_ins (
	token_digest VARCHAR(64) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (token_digest), 
	FOREIGN KEY(user_id) REFERENCES site_users (id) ON DELETE CASCADE
);
CREATE TABLE site_users (
	id VARCHAR(255) NOT NULL, 
	email VARCHAR(255) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	password_hash TEXT, 
	is_admin BOOLEAN NOT NULL, 
	created_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "site_users" VALUES('ada','ada@example.org','Ada','scrypt:32768:8:1$XfYoFT6bkfZB37tB$538b259789c196f59fb05ad9c04f8d8101996316556faee8e24fa102cee49ab6e9d4c168c3fbbd4085025a4aa6f73730ff5d75235d669fbd1b612e5e4439ed35',0,1799150400000000);
INSERT INTO "site_users" VALUES('grace','grace@example.org','Grace','scrypt:32768:8:1$lFLZ8GXzQgvr3mdP$841d8e212f87ed3995f54bc07d8ae3985c0c7a4f4cc594c26b5b87830c8f7eb6ffd4853f9a4d81994f51a96725349befa0539bb3d9eaad06504b2350a47ad710',0,1799150400000000);
INSERT INTO "site_users" VALUES('admin','admin@example.org','Admin','scrypt:32768:8:1$chJPyIT8joRahR1L$de9f0beb13cf8fd956347b2df271a92e3c7dfde815d8680821b24be52e3c7165d4efa6d27566d97d46636db4ca49863a5d92099931fa6ffd27ee5d6d41e06939',1,1799150400000000);
CREATE INDEX noticebar_feed_by_mark ON noticebar_feed (mark);
CREATE UNIQUE INDEX noticebar_queue_by_id ON noticebar_queue (id);
CREATE INDEX noticebar_events_by_time ON noticebar_events (at);
CREATE INDEX noticebar_history_by_user ON noticebar_history (user_id, serial);
CREATE INDEX noticebar_history_by_key ON noticebar_history ("key", serial) WHERE key IS NOT NULL;
CREATE INDEX noticebar_history_by_group_key ON noticebar_history (group_key, serial) WHERE group_key IS NOT NULL;
CREATE INDEX noticebar_history_by_dedupe_key ON noticebar_history (dedupe_key, serial) WHERE dedupe_key IS NOT NULL;
CREATE UNIQUE INDEX noticebar_notices_by_id ON noticebar_notices (id);
CREATE UNIQUE INDEX noticebar_notices_by_key ON noticebar_notices ("key", user_id) WHERE key IS NOT NULL AND state != 'resolved';
CREATE UNIQUE INDEX noticebar_notices_by_open_group ON noticebar_notices (user_id, open_group, kind) WHERE open_group IS NOT NULL;
CREATE INDEX noticebar_notices_by_user ON noticebar_notices (user_id, state, in_app, version);
CREATE INDEX noticebar_notices_by_category ON noticebar_notices (user_id, category, state, in_app, version);
CREATE INDEX noticebar_notices_by_priority ON noticebar_notices (user_id, priority, version) WHERE state = 'unread' AND in_app = 1;
CREATE INDEX noticebar_notices_by_creation ON noticebar_notices (user_id, created_at, serial) WHERE state = 'unread' AND key IS NOT NULL;
CREATE INDEX noticebar_notices_by_group ON noticebar_notices (user_id, group_key) WHERE state = 'unread' AND group_key IS NOT NULL;
CREATE INDEX noticebar_notices_by_user_expiry ON noticebar_notices (user_id, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX noticebar_notices_by_snooze ON noticebar_notices (user_id, snoozed_until) WHERE snoozed_until IS NOT NULL;
CREATE INDEX noticebar_notices_by_expiry ON noticebar_notices (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX noticebar_notices_by_settling ON noticebar_notices (settled_at) WHERE settled_at IS NOT NULL;
CREATE TRIGGER noticebar_count_added AFTER INSERT ON noticebar_notices FOR EACH ROW WHEN ((NEW.state = 'unread' AND NEW.in_app)) BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) VALUES (NEW.user_id, 1) ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; END;
CREATE TRIGGER noticebar_count_removed AFTER DELETE ON noticebar_notices FOR EACH ROW WHEN ((OLD.state = 'unread' AND OLD.in_app)) BEGIN UPDATE noticebar_unread_counts SET unread = unread - 1 WHERE user_id = OLD.user_id; END;
CREATE TRIGGER noticebar_count_raised AFTER UPDATE OF state, in_app ON noticebar_notices FOR EACH ROW WHEN ((NEW.state = 'unread' AND NEW.in_app) AND NOT (OLD.state = 'unread' AND OLD.in_app)) BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) VALUES (NEW.user_id, 1) ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; END;
CREATE TRIGGER noticebar_count_lowered AFTER UPDATE OF state, in_app ON noticebar_notices FOR EACH ROW WHEN ((OLD.state = 'unread' AND OLD.in_app) AND NOT (NEW.state = 'unread' AND NEW.in_app)) BEGIN UPDATE noticebar_unread_counts SET unread = unread - 1 WHERE user_id = OLD.user_id; END;
CREATE INDEX noticebar_broadcasts_by_end ON noticebar_broadcasts (gone_at);
CREATE UNIQUE INDEX noticebar_broadcasts_by_serial ON noticebar_broadcasts (serial);
CREATE INDEX noticebar_broadcast_dismissals_by_broadcast ON noticebar_broadcast_dismissals (broadcast_id);
CREATE UNIQUE INDEX noticebar_api_keys_by_digest ON noticebar_api_keys (digest);
CREATE INDEX noticebar_outbox_by_user ON noticebar_outbox (user_id, queued_at);
CREATE INDEX noticebar_outbox_by_attempted_at ON noticebar_outbox (attempted_at) WHERE attempted_at IS NOT NULL;
CREATE INDEX noticebar_notices_by_undo ON noticebar_notices (undo_until) WHERE undo_until IS NOT NULL;
CREATE INDEX ix_noticebar_sent_forms_expires_at ON noticebar_sent_forms (expires_at);
CREATE INDEX noticebar_outbox_by_state ON noticebar_outbox (channel, state, queued_at);
CREATE INDEX noticebar_outbox_by_due_at ON noticebar_outbox (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX noticebar_outbox_by_failure ON noticebar_outbox (channel, is_own_fault) WHERE failure IS NOT NULL;
CREATE INDEX noticebar_queue_by_key ON noticebar_queue ("key");
CREATE INDEX noticebar_queue_by_listing ON noticebar_queue (users_listed);
CREATE INDEX noticebar_queue_users_by_recipient ON noticebar_queue_users (recipient_id);
CREATE INDEX noticebar_deliveries_by_user ON noticebar_deliveries (user_id);
CREATE INDEX noticebar_deliveries_by_due ON noticebar_deliveries (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX noticebar_deliveries_by_digest ON noticebar_deliveries (digest_id, state, notice_id) WHERE digest_id IS NOT NULL;
CREATE INDEX noticebar_deliveries_by_change ON noticebar_deliveries (changed_at);
CREATE UNIQUE INDEX noticebar_digests_by_period ON noticebar_digests (user_id, channel, cadence, period);
CREATE UNIQUE INDEX noticebar_digests_open ON noticebar_digests (user_id, channel, cadence) WHERE stage IN ('planned', 'queued');
CREATE INDEX noticebar_digests_by_due ON noticebar_digests (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX noticebar_digests_by_change ON noticebar_digests (changed_at);
CREATE INDEX noticebar_notices_by_news ON noticebar_notices (news_at) WHERE news_at IS NOT NULL;
CREATE UNIQUE INDEX noticebar_broadcasts_by_key ON noticebar_broadcasts ("key");
CREATE INDEX noticebar_user_tags_by_tag ON noticebar_user_tags (tag);
CREATE INDEX noticebar_actors_by_actor ON noticebar_actors (actor_id);
CREATE INDEX noticebar_actors_by_user ON noticebar_actors (user_id);
CREATE TRIGGER noticebar_actors_deleted AFTER DELETE ON noticebar_notices FOR EACH ROW WHEN (OLD.actor_count > 0) BEGIN DELETE FROM noticebar_actors WHERE notice_id = OLD.id; END;
CREATE TRIGGER noticebar_actors_cleared AFTER UPDATE OF actor_count ON noticebar_notices FOR EACH ROW WHEN (OLD.actor_count > 0 AND NEW.actor_count = 0) BEGIN DELETE FROM noticebar_actors WHERE notice_id = OLD.id; END;
CREATE INDEX noticebar_scheduled_by_time ON noticebar_scheduled (due_at, serial);
CREATE INDEX noticebar_scheduled_by_user ON noticebar_scheduled (user_id, group_key);
CREATE UNIQUE INDEX noticebar_scheduled_by_key ON noticebar_scheduled ("key", user_id) WHERE "key" IS NOT NULL;
CREATE INDEX noticebar_scheduled_by_actor ON noticebar_scheduled (actor_id) WHERE actor_id IS NOT NULL;
CREATE TRIGGER noticebar_history_rewinds_readers AFTER DELETE ON noticebar_history
WHEN NOT EXISTS (SELECT 1 FROM noticebar_history WHERE serial > OLD.serial)
BEGIN
    UPDATE noticebar_history_readers
    SET position = min(position, (SELECT coalesce(max(serial), 0) FROM noticebar_history));
END;
CREATE INDEX noticebar_push_devices_by_sight ON noticebar_push_devices (seen_at);
CREATE UNIQUE INDEX noticebar_push_devices_by_endpoint ON noticebar_push_devices (endpoint_hash);
CREATE INDEX noticebar_push_devices_by_user ON noticebar_push_devices (user_id);
CREATE INDEX noticebar_push_receipts_by_time ON noticebar_push_receipts (at);
CREATE INDEX noticebar_queue_results_by_command ON noticebar_queue_results (command_id, topic);
CREATE UNIQUE INDEX ix_site_users_email ON site_users (email);
CREATE INDEX ix_site_users_is_admin ON site_users (is_admin);
CREATE INDEX ix_site_sign_ins_expires_at ON site_sign_ins (expires_at);
CREATE INDEX ix_site_sign_ins_user_id ON site_sign_ins (user_id);
CREATE INDEX ix_site_links_user_id ON site_links (user_id);
CREATE INDEX ix_site_attempts_expires_at ON site_attempts (expires_at);
CREATE INDEX ix_site_projects_owner_id ON site_projects (owner_id);
CREATE INDEX ix_site_members_user_id ON site_members (user_id);
CREATE INDEX ix_site_invites_project_id ON site_invites (project_id);
CREATE INDEX ix_site_invites_expires_at ON site_invites (expires_at);
CREATE UNIQUE INDEX ix_site_invites_email ON site_invites (email, project_id);
COMMIT;