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
CREATE TABLE noticebar_broadcast_dismissals (
	user_id VARCHAR(255) NOT NULL, 
	broadcast_id VARCHAR(24) NOT NULL, 
	showing INTEGER NOT NULL, 
	PRIMARY KEY (user_id, broadcast_id)
);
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
CREATE TABLE noticebar_choices (
	user_id VARCHAR(255) NOT NULL, 
	category VARCHAR(255) NOT NULL, 
	in_app BOOLEAN, 
	email VARCHAR(16), 
	PRIMARY KEY (user_id, category)
);
INSERT INTO "noticebar_choices" VALUES('mailed','general',NULL,'immediate');
INSERT INTO "noticebar_choices" VALUES('grown','general',NULL,'immediate');
INSERT INTO "noticebar_choices" VALUES('refused','general',NULL,'immediate');
INSERT INTO "noticebar_choices" VALUES('unfinished','general',NULL,'immediate');
INSERT INTO "noticebar_choices" VALUES('leased','general',NULL,'immediate');
INSERT INTO "noticebar_choices" VALUES('queued','general',NULL,'immediate');
INSERT INTO "noticebar_choices" VALUES('weekly','general',0,'weekly');
INSERT INTO "noticebar_choices" VALUES('unsubscribed','',NULL,'off');
INSERT INTO "noticebar_choices" VALUES('unsubscribed','invitations',NULL,'weekly');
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
INSERT INTO "noticebar_digest_items" VALUES('leased','6b35fe3c57c8b406b628a92a',0,'6b35fe3c4c25467934bf2f08','cee7a7aa3dc804b918731df35af973f87c0264ec7d248eddfbfe84d03e2ce9c6');
INSERT INTO "noticebar_digest_items" VALUES('queued','6b35fe3cd6afaceda71bf36e',0,'6b35fe3c9eead7d7be23ad43',NULL);
INSERT INTO "noticebar_digest_items" VALUES('refused','6b35fe3ca66f1b288399fccb',1,'6b35fe3c4eb78b427bc29641','d43b91ca2755e3efe0c409623c990f0c97a6a14666579711b01747f1961e75c9');
INSERT INTO "noticebar_digest_items" VALUES('replanned','6b35fe3ca1ee2157640c73da',0,'6b35fe3c9261fbe8b4f44290',NULL);
INSERT INTO "noticebar_digest_items" VALUES('seen','6b35fe3c90b5ad5eac5a4d5c',0,'6b35fe3cf29019357139dd17',NULL);
INSERT INTO "noticebar_digest_items" VALUES('snoozed','6b35fe3c7a599bea10b0e173',0,'6b35fe3cca536f32dc6eb534',NULL);
INSERT INTO "noticebar_digest_items" VALUES('unfinished','6b35fe3ce27dc3093da594ba',0,'6b35fe3c8fa8adb55fd612f2','051a7463c078a27ac3b38cf675ee9e0a03b40ac6e6113de4e3f0ee50b0aba6a5');
INSERT INTO "noticebar_digest_items" VALUES('weekly','6b35fe3c885d9c6139de2d31',0,'6b35fe3c451c5294f249b477',NULL);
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
INSERT INTO "noticebar_digests" VALUES('6b35fe3c3f98104c4e23913a','mailed','immediate',NULL,'sent',1799150520000000,NULL,1799150580000000,'in the immediate mail 6b35fe3c3f98104c4e23913a');
INSERT INTO "noticebar_digests" VALUES('6b35fe3ca66f1b288399fccb','refused','immediate',NULL,'refused',1799150520000000,NULL,1799150580000000,'the immediate mail 6b35fe3ca66f1b288399fccb: 550 5.1.1 No such user');
INSERT INTO "noticebar_digests" VALUES('6b35fe3c1ba7f4887088f3eb','grown','immediate',NULL,'sent',1799150520000000,NULL,1799150580000000,'in the immediate mail 6b35fe3c1ba7f4887088f3eb');
INSERT INTO "noticebar_digests" VALUES('6b35fe3ce27dc3093da594ba','unfinished','immediate',NULL,'sent',1799150700000000,1799150760000000,1799150760000000,'in the immediate mail 6b35fe3ce27dc3093da594ba');
INSERT INTO "noticebar_digests" VALUES('6b35fe3c57c8b406b628a92a','leased','immediate',NULL,'queued',1799150880000000,NULL,NULL,NULL);
INSERT INTO "noticebar_digests" VALUES('6b35fe3c885d9c6139de2d31','weekly','weekly','2027-01-11','planned',1799654400000000,1799654400000000,NULL,NULL);
INSERT INTO "noticebar_digests" VALUES('6b35fe3ca1ee2157640c73da','replanned','daily',NULL,'dropped',1799151120000000,1799151120000000,1799151120000000,NULL);
INSERT INTO "noticebar_digests" VALUES('6b35fe3cd6afaceda71bf36e','queued','immediate',NULL,'queued',1799151060000000,NULL,NULL,NULL);
INSERT INTO "noticebar_digests" VALUES('6b35fe3c7a599bea10b0e173','snoozed','daily','2027-01-06','planned',1799222400000000,1799222400000000,NULL,NULL);
INSERT INTO "noticebar_digests" VALUES('6b35fe3c90b5ad5eac5a4d5c','seen','daily','2027-01-06','planned',1799222400000000,1799222400000000,NULL,NULL);
CREATE TABLE noticebar_events (
	user_id VARCHAR(255) NOT NULL, 
	dedupe_key VARCHAR(255) NOT NULL, 
	notice_id VARCHAR(24), 
	at BIGINT NOT NULL, 
	PRIMARY KEY (user_id, dedupe_key)
)
 WITHOUT ROWID

;
CREATE TABLE noticebar_feed (
	topic INTEGER NOT NULL, 
	version BIGINT NOT NULL, 
	disconnects BIGINT NOT NULL, 
	mark BIGINT NOT NULL, 
	PRIMARY KEY (topic)
);
INSERT INTO "noticebar_feed" VALUES(-8609494613580035775,1799150580000004,0,22);
INSERT INTO "noticebar_feed" VALUES(-6829808501130264101,1799150760000001,0,24);
INSERT INTO "noticebar_feed" VALUES(-6246266295910531583,1799151120000000,0,39);
INSERT INTO "noticebar_feed" VALUES(-6168198171924981673,1799151120000000,0,38);
INSERT INTO "noticebar_feed" VALUES(-5188935542909500895,1799151120000002,0,43);
INSERT INTO "noticebar_feed" VALUES(0,0,0,0);
INSERT INTO "noticebar_feed" VALUES(2620916603876677941,1799150580000002,0,13);
INSERT INTO "noticebar_feed" VALUES(3520131972463716025,1799150940000002,0,34);
INSERT INTO "noticebar_feed" VALUES(5596153273490107729,1799150940000000,0,27);
INSERT INTO "noticebar_feed" VALUES(6067125768491221439,1799150940000001,0,34);
INSERT INTO "noticebar_feed" VALUES(7765844581944411001,1799151120000000,0,40);
INSERT INTO "noticebar_feed" VALUES(8745969076625837095,1799150580000002,0,16);
INSERT INTO "noticebar_feed" VALUES(8748542593520465473,1799150940000003,0,37);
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
INSERT INTO "noticebar_history" VALUES(1,1799150400000000,'mailed','6b35fe3b501661e3508b4582','message','k',NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(2,1799150400000000,'grown','6b35fe3bf718676aa3969ff0','message',NULL,'g',NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(3,1799150400000000,'refused','6b35fe3c4eb78b427bc29641','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(4,1799150580000000,'mailed','6b35fe3b501661e3508b4582','message','k',NULL,NULL,'mailed','in the immediate mail 6b35fe3c3f98104c4e23913a');
INSERT INTO "noticebar_history" VALUES(5,1799150580000000,'refused','6b35fe3c4eb78b427bc29641','message',NULL,NULL,NULL,'mail_refused','the immediate mail 6b35fe3ca66f1b288399fccb: 550 5.1.1 No such user');
INSERT INTO "noticebar_history" VALUES(6,1799150580000000,'grown','6b35fe3bf718676aa3969ff0','message',NULL,'g',NULL,'mailed','in the immediate mail 6b35fe3c1ba7f4887088f3eb');
INSERT INTO "noticebar_history" VALUES(7,1799150580000000,'grown','6b35fe3bf718676aa3969ff0','message',NULL,'g',NULL,'collapsed',NULL);
INSERT INTO "noticebar_history" VALUES(8,1799150580000000,'unfinished','6b35fe3c8fa8adb55fd612f2','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(9,1799150760000000,'leased','6b35fe3c4c25467934bf2f08','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(10,1799150940000000,'weekly','6b35fe3c451c5294f249b477','message',NULL,NULL,NULL,'created','in-app is off for the category general, so it is not shown');
INSERT INTO "noticebar_history" VALUES(11,1799150940000000,'replanned','6b35fe3c9261fbe8b4f44290','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(12,1799150940000000,'snoozed','6b35fe3cca536f32dc6eb534','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(13,1799150940000000,'seen','6b35fe3cf29019357139dd17','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(14,1799150940000000,'queued','6b35fe3c9eead7d7be23ad43','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(15,1799150940000000,'snoozed','6b35fe3cca536f32dc6eb534','message',NULL,NULL,NULL,'snoozed',NULL);
INSERT INTO "noticebar_history" VALUES(16,1799150940000000,'seen','6b35fe3cf29019357139dd17','message',NULL,NULL,NULL,'read',NULL);
INSERT INTO "noticebar_history" VALUES(17,1799150940000000,'seen','6b35fe3cf29019357139dd17','message',NULL,NULL,NULL,'unread',NULL);
INSERT INTO "noticebar_history" VALUES(18,1799151120000000,'unplanned','6b35fe3c56ebda6f860897b0','message',NULL,NULL,NULL,'created',NULL);
INSERT INTO "noticebar_history" VALUES(19,1799151120000000,'unsubscribed','6b35fe3c0aaeb13036d5e6ac','message',NULL,NULL,NULL,'created','e-mail is off for the category general');
CREATE TABLE noticebar_muted_groups (
	user_id VARCHAR(255) NOT NULL, 
	group_key VARCHAR(255) NOT NULL, 
	label VARCHAR(255), 
	PRIMARY KEY (user_id, group_key)
);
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
INSERT INTO "noticebar_notices" VALUES(1,'6b35fe3b501661e3508b4582','mailed','unread',1799150400000001,'message','general',1,'app',1,1,'k',NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,NULL,NULL,1799150580000000,'83f0f7a36c5dda7c78735f92e08742ee71a0be3398cbf16a406901df30002713','{"title":"mailed"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(2,'6b35fe3bf718676aa3969ff0','grown','unread',1799150580000003,'message','general',1,'app',1,2,NULL,'g','g',1799150400000000,1799150580000000,NULL,NULL,NULL,1799236980000000,1799150580000000,'2b87d1eb0cc82a801dbc34c5f109aefdc3e4c5a720482939060414059ef762f8','{"title":"grown"}','[1799150400000000,{"title":"grown"}]',NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(3,'6b35fe3c4eb78b427bc29641','refused','unread',1799150400000001,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150400000000,1799150400000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"title":"refused"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(4,'6b35fe3c8fa8adb55fd612f2','unfinished','unread',1799150580000000,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150580000000,1799150580000000,NULL,NULL,NULL,221845392000000000,NULL,NULL,'{"title":"unfinished"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(5,'6b35fe3c4c25467934bf2f08','leased','unread',1799150760000000,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150760000000,1799150760000000,NULL,NULL,NULL,221845392000000000,NULL,NULL,'{"title":"leased"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(6,'6b35fe3c451c5294f249b477','weekly','unread',1799150940000001,'message','general',1,'app',0,1,NULL,NULL,NULL,1799150940000000,1799150940000000,NULL,NULL,1799150940000000,221845392000000000,NULL,NULL,'{"title":"weekly"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(7,'6b35fe3c9261fbe8b4f44290','replanned','unread',1799150940000000,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150940000000,1799150940000000,NULL,NULL,NULL,221845392000000000,NULL,NULL,'{"title":"replanned"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(8,'6b35fe3cca536f32dc6eb534','snoozed','unread',1799150940000000,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150940000000,1799150940000000,NULL,1799323740000000,NULL,1799323740000000,NULL,NULL,'{"title":"snoozed"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(9,'6b35fe3cf29019357139dd17','seen','unread',1799150940000000,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150940000000,1799150940000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"title":"seen"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(10,'6b35fe3c9eead7d7be23ad43','queued','unread',1799150940000000,'message','general',1,'app',1,1,NULL,NULL,NULL,1799150940000000,1799150940000000,NULL,NULL,NULL,221845392000000000,NULL,NULL,'{"title":"queued"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(11,'6b35fe3c56ebda6f860897b0','unplanned','unread',1799151120000000,'message','general',1,'app',1,1,NULL,NULL,NULL,1799151120000000,1799151120000000,NULL,NULL,NULL,1799151120000000,NULL,NULL,'{"title":"unplanned"}',NULL,NULL,NULL,NULL);
INSERT INTO "noticebar_notices" VALUES(12,'6b35fe3c0aaeb13036d5e6ac','unsubscribed','unread',1799151120000002,'message','general',1,'app',1,1,NULL,NULL,NULL,1799151120000000,1799151120000000,NULL,NULL,NULL,NULL,NULL,NULL,'{"title":"unsubscribed"}',NULL,NULL,NULL,NULL);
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
INSERT INTO "noticebar_outbox" VALUES('6b35fe3c3f98104c4e23913a','mailed','immediate mail','sent','mailed@example.org',NULL,1799150580000000,NULL,NULL,1,1799150580000000,'250 Kept');
INSERT INTO "noticebar_outbox" VALUES('6b35fe3ca66f1b288399fccb','refused','immediate mail','refused','refused@example.org',NULL,1799150580000000,NULL,NULL,1,1799150580000000,'550 5.1.1 No such user');
INSERT INTO "noticebar_outbox" VALUES('6b35fe3c1ba7f4887088f3eb','grown','immediate mail','sent','grown@example.org',NULL,1799150580000000,NULL,NULL,1,1799150580000000,'250 Kept');
INSERT INTO "noticebar_outbox" VALUES('6b35fe3ce27dc3093da594ba','unfinished','immediate mail','sent','unfinished@example.org',NULL,1799150760000000,NULL,NULL,1,1799150760000000,'250 Kept');
INSERT INTO "noticebar_outbox" VALUES('6b35fe3c57c8b406b628a92a','leased','immediate mail','waiting',NULL,NULL,1799150940000000,1799151240000000,'6b35fe3c4ab4ac805740fe51',1,1799150940000000,NULL);
INSERT INTO "noticebar_outbox" VALUES('6b35fe3cd6afaceda71bf36e','queued','immediate mail','waiting',NULL,NULL,1799151120000000,1799064720000000,NULL,0,NULL,NULL);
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
INSERT INTO "noticebar_profiles" VALUES('replanned',NULL,NULL,NULL,15,NULL,NULL);
CREATE TABLE noticebar_queue (
	serial INTEGER NOT NULL, 
	id VARCHAR(24) NOT NULL, 
	command TEXT NOT NULL, 
	PRIMARY KEY (serial)
);
CREATE TABLE noticebar_secret (
	id INTEGER NOT NULL, 
	fingerprint VARCHAR(255) NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE noticebar_unread_counts (
	user_id VARCHAR(255) NOT NULL, 
	unread BIGINT NOT NULL, 
	PRIMARY KEY (user_id)
)
 WITHOUT ROWID

;
INSERT INTO "noticebar_unread_counts" VALUES('grown',1);
INSERT INTO "noticebar_unread_counts" VALUES('leased',1);
INSERT INTO "noticebar_unread_counts" VALUES('mailed',1);
INSERT INTO "noticebar_unread_counts" VALUES('queued',1);
INSERT INTO "noticebar_unread_counts" VALUES('refused',1);
INSERT INTO "noticebar_unread_counts" VALUES('replanned',1);
INSERT INTO "noticebar_unread_counts" VALUES('seen',1);
INSERT INTO "noticebar_unread_counts" VALUES('snoozed',1);
INSERT INTO "noticebar_unread_counts" VALUES('unfinished',1);
INSERT INTO "noticebar_unread_counts" VALUES('unplanned',1);
INSERT INTO "noticebar_unread_counts" VALUES('unsubscribed',1);
CREATE TABLE noticebar_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT noticebar_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "noticebar_version" VALUES('0005');
CREATE TABLE record (
	id INTEGER NOT NULL, 
	text TEXT, 
	PRIMARY KEY (id)
);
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
COMMIT;