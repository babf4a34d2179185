SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.noticebar_count_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, -1 AS step FROM OLD_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
CREATE FUNCTION public.noticebar_count_insert() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, 1 AS step FROM NEW_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
CREATE FUNCTION public.noticebar_count_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, 1 AS step FROM NEW_rows WHERE state = 'unread' AND in_app UNION ALL SELECT user_id, -1 AS step FROM OLD_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.noticebar_api_keys (
    id character varying(24) NOT NULL,
    name character varying(255) NOT NULL,
    scope character varying(16) NOT NULL,
    prefix character varying(16) NOT NULL,
    digest character varying(64) NOT NULL,
    created_at bigint NOT NULL,
    last_used_at bigint,
    revoked_at bigint
);
CREATE TABLE public.noticebar_broadcast_dismissals (
    user_id character varying(255) NOT NULL,
    broadcast_id character varying(24) NOT NULL,
    showing integer NOT NULL
);
CREATE TABLE public.noticebar_broadcasts (
    id character varying(24) NOT NULL,
    title text NOT NULL,
    message text NOT NULL,
    level character varying(16) NOT NULL,
    audience character varying(16) NOT NULL,
    dismissible boolean NOT NULL,
    draft boolean NOT NULL,
    starts_at bigint,
    ends_at bigint,
    work_starts_at bigint,
    work_ends_at bigint,
    gone_at bigint NOT NULL,
    timezone character varying(64),
    generation integer NOT NULL,
    version integer NOT NULL,
    serial bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE public.noticebar_choices (
    user_id character varying(255) NOT NULL,
    category character varying(255) NOT NULL,
    in_app boolean,
    email character varying(16)
);
CREATE TABLE public.noticebar_counters (
    metric character varying(255) NOT NULL,
    label character varying(255) NOT NULL,
    total bigint NOT NULL
);
CREATE TABLE public.noticebar_digest_items (
    user_id character varying(255) NOT NULL,
    digest_id character varying(24) NOT NULL,
    undelivered boolean NOT NULL,
    notice_id character varying(24) NOT NULL,
    fingerprint character varying(64)
);
CREATE TABLE public.noticebar_digests (
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    cadence character varying(16) NOT NULL,
    period character varying(10),
    stage character varying(16) NOT NULL,
    scheduled_at bigint NOT NULL,
    due_at bigint,
    closed_at bigint,
    report text
);
CREATE TABLE public.noticebar_events (
    user_id character varying(255) NOT NULL,
    dedupe_key character varying(255) NOT NULL,
    notice_id character varying(24),
    at bigint NOT NULL
);
CREATE TABLE public.noticebar_feed (
    topic bigint NOT NULL,
    version bigint NOT NULL,
    disconnects bigint NOT NULL,
    mark bigint NOT NULL
);
CREATE TABLE public.noticebar_heartbeats (
    job character varying(255) NOT NULL,
    well_until bigint NOT NULL
);
CREATE TABLE public.noticebar_history (
    serial bigint NOT NULL,
    at bigint NOT NULL,
    user_id character varying(255) NOT NULL,
    notice_id character varying(24),
    kind character varying(255),
    key character varying(255),
    group_key character varying(255),
    dedupe_key character varying(255),
    outcome character varying(32) NOT NULL,
    reason text
);
CREATE SEQUENCE public.noticebar_history_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_history_serial_seq OWNED BY public.noticebar_history.serial;
CREATE TABLE public.noticebar_muted_groups (
    user_id character varying(255) NOT NULL,
    group_key character varying(255) NOT NULL,
    label character varying(255)
);
CREATE TABLE public.noticebar_notices (
    serial bigint NOT NULL,
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    state character varying(16) NOT NULL,
    version bigint NOT NULL,
    kind character varying(255) NOT NULL,
    category character varying(255) NOT NULL,
    priority smallint NOT NULL,
    origin character varying(16) NOT NULL,
    in_app boolean NOT NULL,
    count bigint NOT NULL,
    key character varying(255),
    group_key character varying(255),
    open_group character varying(255),
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    expires_at bigint,
    snoozed_until bigint,
    settled_at bigint,
    mail_due_at bigint,
    mailed_at bigint,
    mailed_fingerprint character varying(64),
    data text,
    earlier_1 text,
    earlier_2 text,
    earlier_3 text,
    earlier_4 text
);
CREATE SEQUENCE public.noticebar_notices_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_notices_serial_seq OWNED BY public.noticebar_notices.serial;
CREATE TABLE public.noticebar_outbox (
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    purpose character varying(255) NOT NULL,
    state character varying(16) NOT NULL,
    address character varying(320),
    content text,
    queued_at bigint NOT NULL,
    due_at bigint,
    claim character varying(24),
    attempts integer NOT NULL,
    attempted_at bigint,
    answer text
);
CREATE TABLE public.noticebar_outbox_state (
    id integer NOT NULL,
    set_up_at bigint,
    trouble text,
    trouble_since bigint,
    next_try_at bigint,
    paused boolean NOT NULL
);
CREATE TABLE public.noticebar_processes (
    id character varying(24) NOT NULL,
    sockets integer NOT NULL,
    alive_until bigint NOT NULL
);
CREATE TABLE public.noticebar_profiles (
    user_id character varying(255) NOT NULL,
    email character varying(320),
    name character varying(255),
    timezone character varying(64),
    digest_hour integer,
    quiet_from integer,
    quiet_until integer
);
CREATE TABLE public.noticebar_queue (
    serial bigint NOT NULL,
    id character varying(24) NOT NULL,
    command text NOT NULL
);
CREATE SEQUENCE public.noticebar_queue_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_queue_serial_seq OWNED BY public.noticebar_queue.serial;
CREATE TABLE public.noticebar_secret (
    id integer NOT NULL,
    fingerprint character varying(255) NOT NULL
);
CREATE TABLE public.noticebar_unread_counts (
    user_id character varying(255) NOT NULL,
    unread bigint NOT NULL
);
CREATE TABLE public.noticebar_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.record (
    id integer NOT NULL,
    text text
);
CREATE SEQUENCE public.record_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.record_id_seq OWNED BY public.record.id;
ALTER TABLE ONLY public.noticebar_history ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_history_serial_seq'::regclass);
ALTER TABLE ONLY public.noticebar_notices ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_notices_serial_seq'::regclass);
ALTER TABLE ONLY public.noticebar_queue ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_queue_serial_seq'::regclass);
ALTER TABLE ONLY public.record ALTER COLUMN id SET DEFAULT nextval('public.record_id_seq'::regclass);
INSERT INTO public.noticebar_choices VALUES ('mailed', 'general', NULL, 'immediate');
INSERT INTO public.noticebar_choices VALUES ('grown', 'general', NULL, 'immediate');
INSERT INTO public.noticebar_choices VALUES ('refused', 'general', NULL, 'immediate');
INSERT INTO public.noticebar_choices VALUES ('unfinished', 'general', NULL, 'immediate');
INSERT INTO public.noticebar_choices VALUES ('leased', 'general', NULL, 'immediate');
INSERT INTO public.noticebar_choices VALUES ('queued', 'general', NULL, 'immediate');
INSERT INTO public.noticebar_choices VALUES ('weekly', 'general', false, 'weekly');
INSERT INTO public.noticebar_choices VALUES ('unsubscribed', '', NULL, 'off');
INSERT INTO public.noticebar_choices VALUES ('unsubscribed', 'invitations', NULL, 'weekly');
INSERT INTO public.noticebar_digest_items VALUES ('refused', '6b35fe3d29b288bb3b84596b', true, '6b35fe3d5aaf0202fbeec31c', 'd43b91ca2755e3efe0c409623c990f0c97a6a14666579711b01747f1961e75c9');
INSERT INTO public.noticebar_digest_items VALUES ('unfinished', '6b35fe3df2a4d2cf44bcd05a', false, '6b35fe3db89c77363be3b422', '051a7463c078a27ac3b38cf675ee9e0a03b40ac6e6113de4e3f0ee50b0aba6a5');
INSERT INTO public.noticebar_digest_items VALUES ('leased', '6b35fe3d38b7dd1881767d69', false, '6b35fe3d4b4b09137d45a719', 'cee7a7aa3dc804b918731df35af973f87c0264ec7d248eddfbfe84d03e2ce9c6');
INSERT INTO public.noticebar_digest_items VALUES ('weekly', '6b35fe3dcdfdcec39b8ca04e', false, '6b35fe3d47c0611dc851f72c', NULL);
INSERT INTO public.noticebar_digest_items VALUES ('replanned', '6b35fe3d0d0c6dc191869205', false, '6b35fe3daeeade9f954d34fc', NULL);
INSERT INTO public.noticebar_digest_items VALUES ('snoozed', '6b35fe3d70813fcd6d5e533b', false, '6b35fe3d1796176d09e61487', NULL);
INSERT INTO public.noticebar_digest_items VALUES ('seen', '6b35fe3dc57c32e32215ef33', false, '6b35fe3d89d1908ecdad378b', NULL);
INSERT INTO public.noticebar_digest_items VALUES ('queued', '6b35fe3d2ff7819a35e0b9b3', false, '6b35fe3dcca8af130d84daa4', NULL);
INSERT INTO public.noticebar_digests VALUES ('6b35fe3d0dba2d84fff7028d', 'grown', 'immediate', NULL, 'sent', 1799150520000000, NULL, 1799150580000000, 'in the immediate mail 6b35fe3d0dba2d84fff7028d');
INSERT INTO public.noticebar_digests VALUES ('6b35fe3d29b288bb3b84596b', 'refused', 'immediate', NULL, 'refused', 1799150520000000, NULL, 1799150580000000, 'the immediate mail 6b35fe3d29b288bb3b84596b: 550 5.1.1 No such user');
INSERT INTO public.noticebar_digests VALUES ('6b35fe3dd11e4fb11dae3283', 'mailed', 'immediate', NULL, 'sent', 1799150520000000, NULL, 1799150580000000, 'in the immediate mail 6b35fe3dd11e4fb11dae3283');
INSERT INTO public.noticebar_digests VALUES ('6b35fe3df2a4d2cf44bcd05a', 'unfinished', 'immediate', NULL, 'sent', 1799150700000000, 1799150760000000, 1799150760000000, 'in the immediate mail 6b35fe3df2a4d2cf44bcd05a');
INSERT INTO public.noticebar_digests VALUES ('6b35fe3d38b7dd1881767d69', 'leased', 'immediate', NULL, 'queued', 1799150880000000, NULL, NULL, NULL);
INSERT INTO public.noticebar_digests VALUES ('6b35fe3dcdfdcec39b8ca04e', 'weekly', 'weekly', '2027-01-11', 'planned', 1799654400000000, 1799654400000000, NULL, NULL);
INSERT INTO public.noticebar_digests VALUES ('6b35fe3d70813fcd6d5e533b', 'snoozed', 'daily', '2027-01-06', 'planned', 1799222400000000, 1799222400000000, NULL, NULL);
INSERT INTO public.noticebar_digests VALUES ('6b35fe3dc57c32e32215ef33', 'seen', 'daily', '2027-01-06', 'planned', 1799222400000000, 1799222400000000, NULL, NULL);
INSERT INTO public.noticebar_digests VALUES ('6b35fe3d2ff7819a35e0b9b3', 'queued', 'immediate', NULL, 'queued', 1799151060000000, NULL, NULL, NULL);
INSERT INTO public.noticebar_digests VALUES ('6b35fe3d0d0c6dc191869205', 'replanned', 'daily', NULL, 'dropped', 1799151120000000, 1799151120000000, 1799151120000000, NULL);
INSERT INTO public.noticebar_feed VALUES (0, 0, 0, 0);
INSERT INTO public.noticebar_feed VALUES (8745969076625837095, 1799150580000002, 0, 746);
INSERT INTO public.noticebar_feed VALUES (2620916603876677941, 1799150580000002, 0, 750);
INSERT INTO public.noticebar_feed VALUES (-8609494613580035775, 1799150580000004, 0, 754);
INSERT INTO public.noticebar_feed VALUES (-6829808501130264101, 1799150760000001, 0, 758);
INSERT INTO public.noticebar_feed VALUES (5596153273490107729, 1799150940000000, 0, 764);
INSERT INTO public.noticebar_feed VALUES (3520131972463716025, 1799150940000002, 0, 771);
INSERT INTO public.noticebar_feed VALUES (6067125768491221439, 1799150940000001, 0, 771);
INSERT INTO public.noticebar_feed VALUES (8748542593520465473, 1799150940000003, 0, 774);
INSERT INTO public.noticebar_feed VALUES (-6168198171924981673, 1799151120000000, 0, 775);
INSERT INTO public.noticebar_feed VALUES (-6246266295910531583, 1799151120000000, 0, 777);
INSERT INTO public.noticebar_feed VALUES (7765844581944411001, 1799151120000000, 0, 778);
INSERT INTO public.noticebar_feed VALUES (-5188935542909500895, 1799151120000002, 0, 781);
INSERT INTO public.noticebar_history VALUES (1, 1799150400000000, 'mailed', '6b35fe3df19ad2d86fa8e145', 'message', 'k', NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (2, 1799150400000000, 'grown', '6b35fe3d596ff6b07cbf016f', 'message', NULL, 'g', NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (3, 1799150400000000, 'refused', '6b35fe3d5aaf0202fbeec31c', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (4, 1799150580000000, 'grown', '6b35fe3d596ff6b07cbf016f', 'message', NULL, 'g', NULL, 'mailed', 'in the immediate mail 6b35fe3d0dba2d84fff7028d');
INSERT INTO public.noticebar_history VALUES (5, 1799150580000000, 'refused', '6b35fe3d5aaf0202fbeec31c', 'message', NULL, NULL, NULL, 'mail_refused', 'the immediate mail 6b35fe3d29b288bb3b84596b: 550 5.1.1 No such user');
INSERT INTO public.noticebar_history VALUES (6, 1799150580000000, 'mailed', '6b35fe3df19ad2d86fa8e145', 'message', 'k', NULL, NULL, 'mailed', 'in the immediate mail 6b35fe3dd11e4fb11dae3283');
INSERT INTO public.noticebar_history VALUES (7, 1799150580000000, 'grown', '6b35fe3d596ff6b07cbf016f', 'message', NULL, 'g', NULL, 'collapsed', NULL);
INSERT INTO public.noticebar_history VALUES (8, 1799150580000000, 'unfinished', '6b35fe3db89c77363be3b422', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (9, 1799150760000000, 'leased', '6b35fe3d4b4b09137d45a719', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (10, 1799150940000000, 'weekly', '6b35fe3d47c0611dc851f72c', 'message', NULL, NULL, NULL, 'created', 'in-app is off for the category general, so it is not shown');
INSERT INTO public.noticebar_history VALUES (11, 1799150940000000, 'replanned', '6b35fe3daeeade9f954d34fc', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (12, 1799150940000000, 'snoozed', '6b35fe3d1796176d09e61487', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (13, 1799150940000000, 'seen', '6b35fe3d89d1908ecdad378b', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (14, 1799150940000000, 'queued', '6b35fe3dcca8af130d84daa4', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (15, 1799150940000000, 'snoozed', '6b35fe3d1796176d09e61487', 'message', NULL, NULL, NULL, 'snoozed', NULL);
INSERT INTO public.noticebar_history VALUES (16, 1799150940000000, 'seen', '6b35fe3d89d1908ecdad378b', 'message', NULL, NULL, NULL, 'read', NULL);
INSERT INTO public.noticebar_history VALUES (17, 1799150940000000, 'seen', '6b35fe3d89d1908ecdad378b', 'message', NULL, NULL, NULL, 'unread', NULL);
INSERT INTO public.noticebar_history VALUES (18, 1799151120000000, 'unplanned', '6b35fe3de5d5eee809c07072', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (19, 1799151120000000, 'unsubscribed', '6b35fe3df13592e45c528486', 'message', NULL, NULL, NULL, 'created', 'e-mail is off for the category general');
INSERT INTO public.noticebar_notices VALUES (3, '6b35fe3d5aaf0202fbeec31c', 'refused', 'unread', 1799150400000001, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"title":"refused"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (1, '6b35fe3df19ad2d86fa8e145', 'mailed', 'unread', 1799150400000001, 'message', 'general', 1, 'app', true, 1, 'k', NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, NULL, NULL, 1799150580000000, '83f0f7a36c5dda7c78735f92e08742ee71a0be3398cbf16a406901df30002713', '{"title":"mailed"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (2, '6b35fe3d596ff6b07cbf016f', 'grown', 'unread', 1799150580000003, 'message', 'general', 1, 'app', true, 2, NULL, 'g', 'g', 1799150400000000, 1799150580000000, NULL, NULL, NULL, 1799236980000000, 1799150580000000, '2b87d1eb0cc82a801dbc34c5f109aefdc3e4c5a720482939060414059ef762f8', '{"title":"grown"}', '[1799150400000000,{"title":"grown"}]', NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (5, '6b35fe3db89c77363be3b422', 'unfinished', 'unread', 1799150580000000, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150580000000, 1799150580000000, NULL, NULL, NULL, 221845392000000000, NULL, NULL, '{"title":"unfinished"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (6, '6b35fe3d4b4b09137d45a719', 'leased', 'unread', 1799150760000000, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150760000000, 1799150760000000, NULL, NULL, NULL, 221845392000000000, NULL, NULL, '{"title":"leased"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (7, '6b35fe3d47c0611dc851f72c', 'weekly', 'unread', 1799150940000001, 'message', 'general', 1, 'app', false, 1, NULL, NULL, NULL, 1799150940000000, 1799150940000000, NULL, NULL, 1799150940000000, 221845392000000000, NULL, NULL, '{"title":"weekly"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (8, '6b35fe3daeeade9f954d34fc', 'replanned', 'unread', 1799150940000000, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150940000000, 1799150940000000, NULL, NULL, NULL, 221845392000000000, NULL, NULL, '{"title":"replanned"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (11, '6b35fe3dcca8af130d84daa4', 'queued', 'unread', 1799150940000000, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150940000000, 1799150940000000, NULL, NULL, NULL, 221845392000000000, NULL, NULL, '{"title":"queued"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (10, '6b35fe3d89d1908ecdad378b', 'seen', 'unread', 1799150940000000, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150940000000, 1799150940000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"title":"seen"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (9, '6b35fe3d1796176d09e61487', 'snoozed', 'unread', 1799150940000000, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150940000000, 1799150940000000, NULL, 1799323740000000, NULL, 1799323740000000, NULL, NULL, '{"title":"snoozed"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (12, '6b35fe3de5d5eee809c07072', 'unplanned', 'unread', 1799151120000000, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799151120000000, 1799151120000000, NULL, NULL, NULL, 1799151120000000, NULL, NULL, '{"title":"unplanned"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (13, '6b35fe3df13592e45c528486', 'unsubscribed', 'unread', 1799151120000002, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799151120000000, 1799151120000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"title":"unsubscribed"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_outbox VALUES ('6b35fe3d0dba2d84fff7028d', 'grown', 'immediate mail', 'sent', 'grown@example.org', NULL, 1799150580000000, NULL, NULL, 1, 1799150580000000, '250 Kept');
INSERT INTO public.noticebar_outbox VALUES ('6b35fe3d29b288bb3b84596b', 'refused', 'immediate mail', 'refused', 'refused@example.org', NULL, 1799150580000000, NULL, NULL, 1, 1799150580000000, '550 5.1.1 No such user');
INSERT INTO public.noticebar_outbox VALUES ('6b35fe3dd11e4fb11dae3283', 'mailed', 'immediate mail', 'sent', 'mailed@example.org', NULL, 1799150580000000, NULL, NULL, 1, 1799150580000000, '250 Kept');
INSERT INTO public.noticebar_outbox VALUES ('6b35fe3df2a4d2cf44bcd05a', 'unfinished', 'immediate mail', 'sent', 'unfinished@example.org', NULL, 1799150760000000, NULL, NULL, 1, 1799150760000000, '250 Kept');
INSERT INTO public.noticebar_outbox VALUES ('6b35fe3d38b7dd1881767d69', 'leased', 'immediate mail', 'waiting', NULL, NULL, 1799150940000000, 1799151240000000, '6b35fe3df0de568e44b77032', 1, 1799150940000000, NULL);
INSERT INTO public.noticebar_outbox VALUES ('6b35fe3d2ff7819a35e0b9b3', 'queued', 'immediate mail', 'waiting', NULL, NULL, 1799151120000000, 1799064720000000, NULL, 0, NULL, NULL);
INSERT INTO public.noticebar_outbox_state VALUES (1, 1799150400000000, NULL, NULL, NULL, false);
INSERT INTO public.noticebar_profiles VALUES ('replanned', NULL, NULL, NULL, 15, NULL, NULL);
INSERT INTO public.noticebar_unread_counts VALUES ('mailed', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('grown', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('refused', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('unfinished', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('leased', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('replanned', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('snoozed', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('queued', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('seen', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('unplanned', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('unsubscribed', 1);
INSERT INTO public.noticebar_version VALUES ('0005');
SELECT pg_catalog.setval('public.noticebar_history_serial_seq', 19, true);
SELECT pg_catalog.setval('public.noticebar_notices_serial_seq', 13, true);
SELECT pg_catalog.setval('public.noticebar_queue_serial_seq', 1, false);
SELECT pg_catalog.setval('public.record_id_seq', 1, false);
ALTER TABLE ONLY public.noticebar_api_keys
    ADD CONSTRAINT noticebar_api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_broadcast_dismissals
    ADD CONSTRAINT noticebar_broadcast_dismissals_pkey PRIMARY KEY (user_id, broadcast_id);
ALTER TABLE ONLY public.noticebar_broadcasts
    ADD CONSTRAINT noticebar_broadcasts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_choices
    ADD CONSTRAINT noticebar_choices_pkey PRIMARY KEY (user_id, category);
ALTER TABLE ONLY public.noticebar_counters
    ADD CONSTRAINT noticebar_counters_pkey PRIMARY KEY (metric, label);
ALTER TABLE ONLY public.noticebar_digest_items
    ADD CONSTRAINT noticebar_digest_items_pkey PRIMARY KEY (user_id, digest_id, undelivered, notice_id);
ALTER TABLE ONLY public.noticebar_digests
    ADD CONSTRAINT noticebar_digests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_events
    ADD CONSTRAINT noticebar_events_pkey PRIMARY KEY (user_id, dedupe_key);
ALTER TABLE ONLY public.noticebar_feed
    ADD CONSTRAINT noticebar_feed_pkey PRIMARY KEY (topic);
ALTER TABLE ONLY public.noticebar_heartbeats
    ADD CONSTRAINT noticebar_heartbeats_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.noticebar_history
    ADD CONSTRAINT noticebar_history_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_muted_groups
    ADD CONSTRAINT noticebar_muted_groups_pkey PRIMARY KEY (user_id, group_key);
ALTER TABLE ONLY public.noticebar_notices
    ADD CONSTRAINT noticebar_notices_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_outbox
    ADD CONSTRAINT noticebar_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_outbox_state
    ADD CONSTRAINT noticebar_outbox_state_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_processes
    ADD CONSTRAINT noticebar_processes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_profiles
    ADD CONSTRAINT noticebar_profiles_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.noticebar_queue
    ADD CONSTRAINT noticebar_queue_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_secret
    ADD CONSTRAINT noticebar_secret_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_unread_counts
    ADD CONSTRAINT noticebar_unread_counts_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.noticebar_version
    ADD CONSTRAINT noticebar_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.record
    ADD CONSTRAINT record_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX noticebar_api_keys_by_digest ON public.noticebar_api_keys USING btree (digest);
CREATE INDEX noticebar_broadcast_dismissals_by_broadcast ON public.noticebar_broadcast_dismissals USING btree (broadcast_id);
CREATE INDEX noticebar_broadcasts_by_end ON public.noticebar_broadcasts USING btree (gone_at);
CREATE UNIQUE INDEX noticebar_broadcasts_by_serial ON public.noticebar_broadcasts USING btree (serial);
CREATE INDEX noticebar_digests_by_closing ON public.noticebar_digests USING btree (closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX noticebar_digests_by_due ON public.noticebar_digests USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE UNIQUE INDEX noticebar_digests_by_period ON public.noticebar_digests USING btree (user_id, cadence, period);
CREATE UNIQUE INDEX noticebar_digests_open ON public.noticebar_digests USING btree (user_id, cadence) WHERE (closed_at IS NULL);
CREATE INDEX noticebar_events_by_time ON public.noticebar_events USING btree (at);
CREATE INDEX noticebar_feed_by_mark ON public.noticebar_feed USING btree (mark);
CREATE INDEX noticebar_history_by_dedupe_key ON public.noticebar_history USING btree (dedupe_key, serial) WHERE (dedupe_key IS NOT NULL);
CREATE INDEX noticebar_history_by_group_key ON public.noticebar_history USING btree (group_key, serial) WHERE (group_key IS NOT NULL);
CREATE INDEX noticebar_history_by_key ON public.noticebar_history USING btree (key, serial) WHERE (key IS NOT NULL);
CREATE INDEX noticebar_history_by_user ON public.noticebar_history USING btree (user_id, serial);
CREATE INDEX noticebar_notices_by_category ON public.noticebar_notices USING btree (user_id, category, state, in_app, version);
CREATE INDEX noticebar_notices_by_creation ON public.noticebar_notices USING btree (user_id, created_at, serial) WHERE (((state)::text = 'unread'::text) AND (key IS NOT NULL));
CREATE INDEX noticebar_notices_by_expiry ON public.noticebar_notices USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX noticebar_notices_by_group ON public.noticebar_notices USING btree (user_id, group_key) WHERE (((state)::text = 'unread'::text) AND (group_key IS NOT NULL));
CREATE UNIQUE INDEX noticebar_notices_by_id ON public.noticebar_notices USING btree (id);
CREATE UNIQUE INDEX noticebar_notices_by_key ON public.noticebar_notices USING btree (key, user_id) WHERE ((key IS NOT NULL) AND ((state)::text <> 'resolved'::text));
CREATE INDEX noticebar_notices_by_mail_due ON public.noticebar_notices USING btree (mail_due_at) WHERE (mail_due_at IS NOT NULL);
CREATE UNIQUE INDEX noticebar_notices_by_open_group ON public.noticebar_notices USING btree (user_id, open_group, kind) WHERE (open_group IS NOT NULL);
CREATE INDEX noticebar_notices_by_priority ON public.noticebar_notices USING btree (user_id, priority, version) WHERE (((state)::text = 'unread'::text) AND in_app);
CREATE INDEX noticebar_notices_by_settling ON public.noticebar_notices USING btree (settled_at) WHERE (settled_at IS NOT NULL);
CREATE INDEX noticebar_notices_by_snooze ON public.noticebar_notices USING btree (user_id, snoozed_until) WHERE (snoozed_until IS NOT NULL);
CREATE INDEX noticebar_notices_by_user ON public.noticebar_notices USING btree (user_id, state, in_app, version);
CREATE INDEX noticebar_notices_by_user_expiry ON public.noticebar_notices USING btree (user_id, expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_attempted_at ON public.noticebar_outbox USING btree (attempted_at) WHERE (attempted_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_due_at ON public.noticebar_outbox USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_state ON public.noticebar_outbox USING btree (state, queued_at);
CREATE INDEX noticebar_outbox_by_user ON public.noticebar_outbox USING btree (user_id, queued_at);
CREATE UNIQUE INDEX noticebar_queue_by_id ON public.noticebar_queue USING btree (id);
CREATE TRIGGER noticebar_count_delete AFTER DELETE ON public.noticebar_notices REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_delete();
CREATE TRIGGER noticebar_count_insert AFTER INSERT ON public.noticebar_notices REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_insert();
CREATE TRIGGER noticebar_count_update AFTER UPDATE ON public.noticebar_notices REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_update();