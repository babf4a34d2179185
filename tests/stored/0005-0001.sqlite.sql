BEGIN TRANSACTION;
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
INSERT INTO "noticebar_api_keys" VALUES('6b359fbdfd5f190e70bbfccd','Cron','full','nb_000000','5d6c8f62136896df4f6214394beca676fded6786cafcecf2468f905a21a64fb9',1799150400000000,NULL,NULL);
CREATE TABLE noticebar_broadcast_dismissals (
	user_id VARCHAR(255) NOT NULL, 
	broadcast_id VARCHAR(24) NOT NULL, 
	showing INTEGER NOT NULL, 
	PRIMARY KEY (user_id, broadcast_id)
);
INSERT INTO "noticebar_broadcast_dismissals" VALUES('grace','6b359fbe95c90ec412dda73b',0);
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
	updated_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_broadcasts" VALUES('6b359fbe95c90ec412dda73b','Upgrade','*Soon*','maintenance','users',1,0,1799150400000000,NULL,1799323200000000,1799409600000000,1799409600000000,NULL,0,1,1799150400000000,1799150400000000,1799150400000000);
INSERT INTO "noticebar_broadcasts" VALUES('6b359fbe323a332149e42c5a','Not yet','','info','users',1,1,NULL,NULL,NULL,NULL,253370764800000000,NULL,0,1,1799150400000001,1799150400000000,1799150400000000);
CREATE TABLE noticebar_choices (
	user_id VARCHAR(255) NOT NULL, 
	category VARCHAR(255) NOT NULL, 
	in_app BOOLEAN, 
	email VARCHAR(16), 
	PRIMARY KEY (user_id, category)
);
INSERT INTO "noticebar_choices" VALUES('ada','general',NULL,'weekly');
INSERT INTO "noticebar_choices" VALUES('grace','general',NULL,'immediate');
INSERT INTO "noticebar_choices" VALUES('admin','general',NULL,'immediate');
CREATE TABLE noticebar_counters (
	metric VARCHAR(255) NOT NULL, 
	label VARCHAR(255) NOT NULL, 
	total BIGINT NOT NULL, 
	PRIMARY KEY (metric, label)
);
CREATE TABLE noticebar_digest_items (
	user_id VARCHAR(255) NOT NULL, 
	digest_id VARCHAR(24) NOT NULL, 
	undelivered BOOLEAN NOT NULL, 
	notice_id VARCHAR(24) NOT NULL, 
	fingerprint VARCHAR(64), 
	PRIMARY KEY (user_id, digest_id, undelivered, notice_id)
)
 WITHOUT ROWID

;
INSERT INTO "noticebar_digest_items" VALUES('ada','6b359fbe4f89fe093f4bad23',0,'6b359fbe3b78d056ecb0c2cd',NULL);
INSERT INTO "noticebar_digest_items" VALUES('ada','6b359fbe4f89fe093f4bad23',0,'6b359fbe9ea00c5348c23dbf',NULL);
INSERT INTO "noticebar_digest_items" VALUES('ada','6b359fbe7ed8c3a4af07e720',0,'6b359fbd7798b65e2d33e08e',NULL);
INSERT INTO "noticebar_digest_items" VALUES('admin','6b359fbe8089c04a7892a454',0,'6b359fbe189d2f7aa3a3b077','37c187034856b56f2bfff3af5b0de882d3e40cb9af1a55cc4438f7b6d74b5fec');
CREATE TABLE noticebar_digests (
	id VARCHAR(24) NOT NULL, 
	user_id VARCHAR(255) NOT NULL, 
	cadence VARCHAR(16) NOT NULL, 
	period VARCHAR(10), 
	stage VARCHAR(16) NOT NULL, 
	scheduled_at BIGINT NOT NULL, 
	due_at BIGINT, 
	closed_at BIGINT, 
	report TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_digests" VALUES('6b359fbe7ed8c3a4af07e720','ada','daily','2027-01-06','planned',1799222400000000,1799222400000000,NULL,NULL);
INSERT INTO "noticebar_digests" VALUES('6b359fbe8089c04a7892a454','admin','immediate',NULL,'queued',1799150520000000,NULL,NULL,NULL);
INSERT INTO "noticebar_digests" VALUES('6b359fbe4f89fe093f4bad23','ada','weekly','2027-01-11','planned',1799654400000000,1799654400000000,NULL,NULL);
INSERT INTO "noticebar_digests" VALUES('6b359fbe9034a153f10396ff','grace','immediate',NULL,'sent',1799150520000000,NULL,1799150580000000,'in the immediate mail 6b359fbe9034a153f10396ff');
CREATE TABLE noticebar_events (
	user_id VARCHAR(255) NOT NULL, 
	dedupe_key VARCHAR(255) NOT NULL, 
	notice_id VARCHAR(24), 
	at BIGINT NOT NULL, 
	PRIMARY KEY (user_id, dedupe_key)
)
 WITHOUT ROWID

;
INSERT INTO "noticebar_events" VALUES('ada','reply-0','6b359fbe9ea00c5348c23dbf',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-1','6b359fbe9ea00c5348c23dbf',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-2','6b359fbe9ea00c5348c23dbf',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-3','6b359fbe9ea00c5348c23dbf',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-4','6b359fbe9ea00c5348c23dbf',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-5','6b359fbe9ea00c5348c23dbf',1799150400000000);
INSERT INTO "noticebar_events" VALUES('ada','reply-6','6b359fbe9ea00c5348c23dbf',1799150400000000);
CREATE TABLE noticebar_feed (
	topic INTEGER NOT NULL, 
	version BIGINT NOT NULL, 
	disconnects BIGINT NOT NULL, 
	mark BIGINT NOT NULL, 
	PRIMARY KEY (topic)
);
INSERT INTO "noticebar_feed" VALUES(-2638875026948657985,1799150580000000,0,28);
INSERT INTO "noticebar_feed" VALUES(-314661378529106987,1799150580000001,0,30);
INSERT INTO "noticebar_feed" VALUES(0,1799150400000001,0,22);
INSERT INTO "noticebar_feed" VALUES(1562989052550317351,1799150400000019,0,27);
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
	reason TEXT, 
	PRIMARY KEY (serial)
);
INSERT INTO "noticebar_history" VALUES(1,1799150400000000,'ada','6b359fbd7798b65e2d33e08e','notification_project_invite','project-invite-6b359fbd8c1e440b14c1111b',NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(2,1799150400000000,'ada','6b359fbe3b78d056ecb0c2cd','message','export',NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(3,1799150400000000,'ada','6b359fbe9ea00c5348c23dbf','message',NULL,'replies','reply-0','created',NULL);
INSERT INTO "noticebar_history" VALUES(4,1799150400000000,'ada','6b359fbe9ea00c5348c23dbf','message',NULL,'replies','reply-1','collapsed',NULL);
INSERT INTO "noticebar_history" VALUES(5,1799150400000000,'ada','6b359fbe9ea00c5348c23dbf','message',NULL,'replies','reply-2','collapsed',NULL);
INSERT INTO "noticebar_history" VALUES(6,1799150400000000,'ada','6b359fbe9ea00c5348c23dbf','message',NULL,'replies','reply-3','collapsed',NULL);
INSERT INTO "noticebar_history" VALUES(7,1799150400000000,'ada','6b359fbe9ea00c5348c23dbf','message',NULL,'replies','reply-4','collapsed',NULL);
INSERT INTO "noticebar_history" VALUES(8,1799150400000000,'ada','6b359fbe9ea00c5348c23dbf','message',NULL,'replies','reply-5','collapsed',NULL);
INSERT INTO "noticebar_history" VALUES(9,1799150400000000,'ada','6b359fbe9ea00c5348c23dbf','message',NULL,'replies','reply-6','collapsed',NULL);
INSERT INTO "noticebar_history" VALUES(10,1799150400000000,'ada','6b359fbe11ccb2ba283a59fb','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(11,1799150400000000,'ada','6b359fbe11ccb2ba283a59fb','message',NULL,NULL,NULL,'read',NULL);
INSERT INTO "noticebar_history" VALUES(12,1799150400000000,'ada','6b359fbe886ea440c4e9a749','message','welcome',NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(13,1799150400000000,'ada','6b359fbe886ea440c4e9a749','message','welcome',NULL,NULL,'dismissed',NULL);
INSERT INTO "noticebar_history" VALUES(14,1799150400000000,'ada','6b359fbe2b0dcb1b66ee26d7','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(15,1799150400000000,'ada','6b359fbe2b0dcb1b66ee26d7','message',NULL,NULL,NULL,'snoozed',NULL);
INSERT INTO "noticebar_history" VALUES(16,1799150400000000,'ada','6b359fbeafbb65178868a501','message','unlinked',NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(17,1799150400000000,'ada','6b359fbeafbb65178868a501','message','unlinked',NULL,NULL,'resolved',NULL);
INSERT INTO "noticebar_history" VALUES(18,1799150400000000,'grace','6b359fbef7f6c5170c575a55','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(19,1799150400000000,'admin','6b359fbe189d2f7aa3a3b077','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(20,1799150580000000,'admin',NULL,NULL,NULL,NULL,NULL,'mail_deferred','the immediate mail 6b359fbe8089c04a7892a454: 451 Try later');
INSERT INTO "noticebar_history" VALUES(21,1799150580000000,'grace','6b359fbef7f6c5170c575a55','message',NULL,NULL,NULL,'mailed','in the immediate mail 6b359fbe9034a153f10396ff');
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
	mail_due_at BIGINT, 
	mailed_at BIGINT, 
	mailed_fingerprint VARCHAR(64), 
	data TEXT, 
	earlier_1 TEXT, 
	earlier_2 TEXT, 
	earlier_3 TEXT, 
	earlier_4 TEXT, 
	PRIMARY KEY (serial)
);
INSERT INTO "noticebar_notices" VALUES(1,'6b359fbd7798b65e2d33e08e','ada','unread',1799150400000000,'notification_project_invite','invitations',2,'app',1,1,'project-invite-6b359fbd8c1e440b14c1111b',NULL,NULL,1799150400000000,1799150400000000,1801742400000000,NULL,NULL,221845392000000000,NULL,NULL,'{"userName":"Grace","projectName":"Field notes","projectId":"6b359fbdc4893c15bec1f0e2","token":"nb_6b359fbd8c1e440b14c1111b"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(2,'6b359fbe3b78d056ecb0c2cd','ada','unread',1799150400000003,'message','general',1,'app',1,1,'export',NULL,NULL,1799150400000000,1799150400000000,1799928000000000,NULL,NULL,221845392000000000,NULL,NULL,'{"title":"Zoë''s export 🦉","z":[1,2.5,null],"a":{"nul":"\u0000"}}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(3,'6b359fbe9ea00c5348c23dbf','ada','unread',1799150400000010,'message','general',1,'app',1,7,NULL,'replies','replies',1799150400000000,1799150400000000,NULL,NULL,NULL,221845392000000000,NULL,NULL,'{"title":"Reply 6"}','[1799150400000000,{"title":"Reply 5"}]','[1799150400000000,{"title":"Reply 4"}]','[1799150400000000,{"title":"Reply 3"}]','[1799150400000000,{"title":"Reply 2"}]');
INSERT INTO "noticebar_notices" VALUES(4,'6b359fbe11ccb2ba283a59fb','ada','read',1799150400000011,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,1799150400000000,NULL,NULL,NULL,'{"title":"Read"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(5,'6b359fbe886ea440c4e9a749','ada','dismissed',1799150400000013,'message','general',1,'app',1,1,'welcome',NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,1799150400000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(6,'6b359fbe2b0dcb1b66ee26d7','ada','unread',1799150400000015,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,1799236800000000,NULL,1799236800000000,NULL,NULL,'{"title":"Snoozed"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(7,'6b359fbeafbb65178868a501','ada','resolved',1799150400000017,'message','general',1,'app',1,1,'unlinked',NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,1799150400000000,NULL,NULL,NULL,'{"title":"Resolved"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(8,'6b359fbef7f6c5170c575a55','grace','unread',1799150400000002,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,NULL,NULL,1799150580000000,'2b6fe28797bb79ec3e66b4d3e75832b0b56244ee3dca2b015a58717774828d5c','{"title":"For grace"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(9,'6b359fbe189d2f7aa3a3b077','admin','unread',1799150400000001,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,NULL,221845392000000000,NULL,NULL,'{"title":"For admin"}',NULL,NULL,NULL,NULL);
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
	answer TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_outbox" VALUES('6b359fbe8089c04a7892a454','admin','immediate mail','waiting','admin@example.org',NULL,1799150580000000,1799150640000000,NULL,1,1799150580000000,'451 Try later');
INSERT INTO "noticebar_outbox" VALUES('6b359fbe9034a153f10396ff','grace','immediate mail','sent','grace@example.org',NULL,1799150580000000,NULL,NULL,1,1799150580000000,'250 Kept');
CREATE TABLE noticebar_outbox_state (
	id INTEGER NOT NULL, 
	set_up_at BIGINT, 
	trouble TEXT, 
	trouble_since BIGINT, 
	next_try_at BIGINT, 
	paused BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_outbox_state" VALUES(1,1799150400000000,NULL,NULL,NULL,0);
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
CREATE TABLE noticebar_queue (
	serial INTEGER NOT NULL, 
	id VARCHAR(24) NOT NULL, 
	command TEXT NOT NULL, 
	PRIMARY KEY (serial)
);
INSERT INTO "noticebar_queue" VALUES(1,'6b359fbe22ccf4fab71a57ef','{"user_ids": ["ada"], "kind": "message", "data": {"title": "Left in the queue"}, "key": null, "force": false, "dedupe_key": null, "group_key": null, "expires_at": null, "origin": "app", "command": "notify"}');
CREATE TABLE noticebar_secret (
	id INTEGER NOT NULL, 
	fingerprint VARCHAR(255) NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "noticebar_secret" VALUES(1,'scrypt:32768:8:1$y7ZuNxybQTXmsBri$d10e95c12dfa254ab9fe1c9bd67b15c614cc9ac338f9209f44dc5e2a64ecaad7f4cc6516d342e5b46282eef2c9bb94e7c8fcad9532cc8520c8fc61e5148366ee');
CREATE TABLE noticebar_site_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT noticebar_site_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "noticebar_site_version" VALUES('0001');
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
CREATE TABLE noticebar_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT noticebar_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "noticebar_version" VALUES('0005');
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
	expires_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(project_id) REFERENCES site_projects (id) ON DELETE CASCADE
);
INSERT INTO "site_invites" VALUES('6b359fbd8c1e440b14c1111b','6b359fbdc4893c15bec1f0e2','ada@example.org',1801742400000000);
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
INSERT INTO "site_members" VALUES('6b359fbd68d058db27dfec79','ada',1799150400000000);
INSERT INTO "site_members" VALUES('6b359fbdc4893c15bec1f0e2','grace',1799150400000000);
CREATE TABLE site_projects (
	id VARCHAR(24) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	owner_id VARCHAR(255) NOT NULL, 
	updated_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(owner_id) REFERENCES site_users (id)
);
INSERT INTO "site_projects" VALUES('6b359fbd68d058db27dfec79','Thesis','ada',1799150400000000);
INSERT INTO "site_projects" VALUES('6b359fbdc4893c15bec1f0e2','Field notes','grace',1799150400000000);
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
INSERT INTO "site_users" VALUES('ada','ada@example.org','Ada','scrypt:32768:8:1$pOGDiKVFIBqHVicO$b3fa6ad7048115b8b819225e1af967220feb498ea76288b3d5fbcab0828ed35f14b090175b2ba56e79fd56e99cf71ab2d6c1ddeb8151534e275bdbfbb863619d',0,1799150400000000);
INSERT INTO "site_users" VALUES('grace','grace@example.org','Grace','scrypt:32768:8:1$7Fz6z7GfRICuuqzA$a1eda82986408e17d9058ce7849924986476c5f3d22f2d038404d52a8242f4b49fb11020662b29ae92656ac9045c1df149f3df83fe21878b236f575968be218d',0,1799150400000000);
INSERT INTO "site_users" VALUES('admin','admin@example.org','Admin','scrypt:32768:8:1$URvBEfI4JxTb2JJP$a06a68870a0decff665635b42bbb154417854c63e039bad97b05035a00914cfb31cc32d3c3792b648916eb45071ea10eac9a7230cb569f3e73309726d209e049',1,1799150400000000);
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
CREATE INDEX noticebar_notices_by_mail_due ON noticebar_notices (mail_due_at) WHERE mail_due_at IS NOT NULL;
CREATE TRIGGER noticebar_count_added AFTER INSERT ON noticebar_notices FOR EACH ROW WHEN ((NEW.state = 'unread' AND NEW.in_app)) BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) VALUES (NEW.user_id, 1) ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; END;
CREATE TRIGGER noticebar_count_removed AFTER DELETE ON noticebar_notices FOR EACH ROW WHEN ((OLD.state = 'unread' AND OLD.in_app)) BEGIN UPDATE noticebar_unread_counts SET unread = unread - 1 WHERE user_id = OLD.user_id; END;
CREATE TRIGGER noticebar_count_raised AFTER UPDATE OF state, in_app ON noticebar_notices FOR EACH ROW WHEN ((NEW.state = 'unread' AND NEW.in_app) AND NOT (OLD.state = 'unread' AND OLD.in_app)) BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) VALUES (NEW.user_id, 1) ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; END;
CREATE TRIGGER noticebar_count_lowered AFTER UPDATE OF state, in_app ON noticebar_notices FOR EACH ROW WHEN ((OLD.state = 'unread' AND OLD.in_app) AND NOT (NEW.state = 'unread' AND NEW.in_app)) BEGIN UPDATE noticebar_unread_counts SET unread = unread - 1 WHERE user_id = OLD.user_id; END;
CREATE INDEX noticebar_broadcasts_by_end ON noticebar_broadcasts (gone_at);
CREATE UNIQUE INDEX noticebar_broadcasts_by_serial ON noticebar_broadcasts (serial);
CREATE INDEX noticebar_broadcast_dismissals_by_broadcast ON noticebar_broadcast_dismissals (broadcast_id);
CREATE UNIQUE INDEX noticebar_api_keys_by_digest ON noticebar_api_keys (digest);
CREATE INDEX noticebar_outbox_by_user ON noticebar_outbox (user_id, queued_at);
CREATE INDEX noticebar_outbox_by_state ON noticebar_outbox (state, queued_at);
CREATE INDEX noticebar_outbox_by_due_at ON noticebar_outbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX noticebar_outbox_by_attempted_at ON noticebar_outbox (attempted_at) WHERE attempted_at IS NOT NULL;
CREATE UNIQUE INDEX noticebar_digests_by_period ON noticebar_digests (user_id, cadence, period);
CREATE UNIQUE INDEX noticebar_digests_open ON noticebar_digests (user_id, cadence) WHERE closed_at IS NULL;
CREATE INDEX noticebar_digests_by_due ON noticebar_digests (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX noticebar_digests_by_closing ON noticebar_digests (closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX ix_site_users_is_admin ON site_users (is_admin);
CREATE UNIQUE INDEX ix_site_users_email ON site_users (email);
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